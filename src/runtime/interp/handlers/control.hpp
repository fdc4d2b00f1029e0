#pragma once

#include "runtime/interp/frames.hpp"
#include "runtime/interp/handlers/values.hpp"

namespace wasmscope::interp::handlers {

/// Takes the jump that ends at `r.ip`. Only here, at calls and at returns does counting instructions cost anything.
WASMSCOPE_INLINE Step take_jump(Registers& r) {
  const Word* const site = r.ip;
  const auto jump = read_bytes<Jump>(site - Jump::words);
  r.ip = reinterpret_cast<const Word*>(reinterpret_cast<const std::byte*>(site) + jump.bytes);
  r.count += jump.instructions;
  if (r.context->hooks.poll_due_in_loop(r.count)) [[unlikely]] {
    r.context->request = Request::poll;
    r.context->site = site;
    return Step::exit;
  }
  return Step::jumped;
}

WASMSCOPE_INLINE Step br(Registers& r) {
  r.ip += Jump::words;
  return take_jump(r);
}

template <auto Test, bool JumpIf, Source First, Source Second>
WASMSCOPE_INLINE Step branch(Registers& r) {
  const bool result = compute_binary<Test, First, Second>(r) != 0;
  r.ip += Jump::words;
  return result == JumpIf ? take_jump(r) : Step::next;
}

template <Source Index>
WASMSCOPE_INLINE Step br_table(Registers& r) {
  const auto index = r.get<u32, Index>();
  const Word last = r.operand();
  r.ip += (std::min(index, last) + 1) * Jump::words;
  return take_jump(r);
}

WASMSCOPE_INLINE Step unreachable(Registers& r) { return r.trap(TrapCode::unreachable); }

/// The enter hook, if the callee's flags ask for it. False leaves it to the Machine.
WASMSCOPE_INLINE bool try_enter(Context& context, const Function& callee, Work now, Hooks::Token& token) {
  if (callee.flags == 0) return true;
  return callee.flags == instrument::frame && context.hooks.try_enter(callee.id, now, token);
}

/// Likewise the leave hook, for the running function.
WASMSCOPE_INLINE bool try_leave(Context& context, Work now) {
  const Frame& frame = *context.frame;
  if (frame.flags == 0) return true;
  if (frame.flags != instrument::frame) return false;
  context.hooks.leave_untimed(frame.token, now);
  return true;
}

WASMSCOPE_INLINE bool can_start(const Context& context, const Function& callee, const std::byte* fp, Work now) {
  return callee.instance == context.instance && frame_fits(context, fp, callee.frame_bytes) &&
         !context.hooks.poll_due(now);
}

/// Operands left: where the callee's frame starts, and the position.
WASMSCOPE_INLINE Step call_function(Registers& r, Function& callee) {
  Context& context = *r.context;
  std::byte* const fp = r.fp + r.operand();
  const Work now = r.count + r.operand();
  Hooks::Token token = 0;
  if (!can_start(context, callee, fp, now) || context.frame == context.last_frame ||
      !try_enter(context, callee, now, token)) [[unlikely]] {
    context.callee = &callee;
    context.arguments = fp;
    return r.request(Request::call);
  }
  push_frame(r, callee, callee.flags, token);
  start_function(r, callee, fp, now);
  return Step::jumped;
}

/// Operand left: the position. The arguments are already at the start of the frame.
WASMSCOPE_INLINE Step tail_call_function(Registers& r, Function& callee) {
  Context& context = *r.context;
  const Work now = r.count + r.operand();
  if (can_start(context, callee, r.fp, now) && try_leave(context, now)) [[likely]] {
    Frame& frame = *context.frame;
    frame.flags = 0;
    if (try_enter(context, callee, now, frame.token)) [[likely]] {
      frame.function = &callee;
      frame.flags = callee.flags;
      start_function(r, callee, r.fp, now);
      return Step::jumped;
    }
  }
  context.callee = &callee;
  return r.request(Request::tail_call);
}

template <auto Call>
WASMSCOPE_INLINE Step direct(Registers& r) {
  return Call(r, *r.operand<Function*>());
}

template <auto Call, Source Index>
WASMSCOPE_INLINE Step indirect(Registers& r) {
  const auto index = r.get<u32, Index>();
  const std::vector<Slot>& elements = r.operand<const Table*>()->elements;
  if (index >= elements.size()) [[unlikely]] {
    return r.trap(TrapCode::undefined_element);
  }
  Function* callee = to_function(elements[index]);
  if (callee == nullptr) [[unlikely]] {
    return r.trap(TrapCode::uninitialized_element);
  }
  if (callee->type_id != r.operand()) [[unlikely]] {
    return r.trap(TrapCode::signature_mismatch);
  }
  return Call(r, *callee);
}

WASMSCOPE_INLINE Step return_(Registers& r) {  // NOLINT(readability-identifier-naming): a keyword otherwise
  const Work now = r.count + r.operand();
  if (r.context->hooks.poll_due(now) || !try_leave(*r.context, now)) [[unlikely]] {
    return r.request(Request::return_);
  }
  pop_frame(r, now);
  return Step::jumped;
}

template <Source From>
WASMSCOPE_INLINE Step return_value(Registers& r) {
  r.set(0, r.get<Slot, From>());
  return return_(r);
}

/// Operands: the payload's slot and the tag, or an exnref's slot and null.
WASMSCOPE_INLINE Step throw_(Registers& r) {  // NOLINT(readability-identifier-naming): a keyword otherwise
  r.context->arguments = r.fp + r.operand();
  r.context->tag = r.operand<const Tag*>();
  return r.request(Request::throw_);
}

}  // namespace wasmscope::interp::handlers
