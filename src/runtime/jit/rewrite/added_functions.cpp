// The part of Probes that writes the whole bodies of the functions that Linkage adds.

#include <algorithm>

#include "runtime/jit/rewrite/probes.hpp"

namespace wasmscope::jit {

using enum wasm::Opcode;

/// Calls `callee` with `function`'s arguments, and then `cleanup(has_returned)`, also if it throws. Ends the body.
template <typename Cleanup>
void Probes::call_then(std::uint32_t function, std::uint32_t callee, Cleanup cleanup) {
  constexpr std::uint8_t exnref = 0x69, catch_all_ref = 3;
  const bool uses_exnref = linkage_.uses_exnref();
  if (uses_exnref) out_.op(block).u8(exnref);
  out_.op(uses_exnref ? try_table : try_);
  linkage_.write_result_type(out_, function);
  if (uses_exnref) out_.u32(1).u8(catch_all_ref).u32(0);
  push_arguments(function);
  out_.op(call, callee);
  if (uses_exnref) {
    out_.op(end);
    cleanup(true);
    out_.op(return_).op(end);
    cleanup(false);
    out_.op(throw_ref);
  } else {
    out_.op(catch_all);
    cleanup(false);
    out_.op(rethrow, 0).op(end);
    cleanup(true);
  }
  out_.op(end);
  end_function();
}

void Probes::write_hook_caller(Hook hook) {
  begin_function(linkage_.hook(hook));
  out_.u32(1).u32(2).u8(type_code::i32);
  // V8 inlines a tiny function even where it is never called, which makes each slow path large and slow to compile.
  constexpr int tiny_size = 12;
  for (int i = 0; i < tiny_size; ++i) out_.op(nop);
  if (has_timer() && hook == Hook::poll) {
    constant(0);
    constant(0);
    access_timer(i32_store, timer_cell::flag);
  }
  // These come at every allocation, and take longer than most allocators do.
  const bool keeps_position =
      has_timer() && (hook == Hook::begin_allocation || hook == Hook::end_allocation || hook == Hook::heap_event);
  const std::uint32_t position = Linkage::hook_parameters(hook);
  if (keeps_position) {
    begin_position();
    access_timer(i32_load, timer_cell::position);
    out_.op(local_set, position);
  }
  if (hook == Hook::resolve || keeps_position) publish_own_work();
  if (hook == Hook::suspend) publish_outside();
  if (hook == Hook::resolve) try_routine_entry();
  if (hook == Hook::finish) try_routine_return();
  for (std::uint32_t i = 0; i < Linkage::hook_parameters(hook); ++i) out_.op(local_get, i);
  out_.op(global_get, linkage_.module().imported_globals + std::to_underlying(hook));
  out_.op(call_ref, linkage_.hook_type(hook));
  if (keeps_position) {
    begin_position();
    out_.op(local_get, position);
    access_timer(i32_store, timer_cell::position);
  }
  out_.op(end);
  end_function();
}

void Probes::load_from(std::uint32_t node, std::uint32_t field) {
  out_.op(local_get, node);
  access(i32_load, field);
}

void Probes::set_entered(std::uint32_t outside, bool is_entered) {
  out_.op(local_get, outside).op(i32_const, is_entered ? 1 : 0);
  access(i32_store, offset::is_entered);
  shared_base();
  shared_base();
  access(i64_load, shared(offset::unfinished_entries));
  out_.op(i64_const, 1).op(is_entered ? i64_add : i64_sub);
  access(i64_store, shared(offset::unfinished_entries));
}

/// Does what JitRuntime::enter_from_host() comes to when nothing is new, and then returns.
void Probes::try_routine_entry() {
  constexpr std::uint32_t slot = 0, tag = 1, outside = 2, entered = 3;
  out_.op(block).u8(type_code::empty).op(local_get, slot);
  constant(shared(offset::no_caller));
  out_.op(i32_ne).op(br_if, 0);
  out_.op(local_get, tag);
  constant(routine_entry_count - 1);
  out_.op(i32_and).op(i32_const, 2).op(i32_shl);
  access(i32_load, shared(offset::routine_entries));
  out_.op(local_tee, entered);
  access(i32_load, offset::tag);
  out_.op(local_get, tag).op(i32_ne).op(br_if, 0);
  load_from(entered, offset::parent);
  load_shared(offset::outside);
  out_.op(local_tee, outside).op(i32_ne).op(br_if, 0);
  load_from(outside, offset::is_entered);
  for (const std::uint32_t obstacle : {offset::is_timing, offset::is_between_tasks, offset::allocating_from}) {
    load_shared(obstacle);
    out_.op(i32_or);
  }
  out_.op(br_if, 0);

  out_.op(local_get, outside).op(local_get, entered);
  access(i32_store, offset::entry_slot + offset::slot_callee);
  set_entered(outside, true);
  copy_to_shared(offset::wrapped, slot);
  shared_base().op(local_get, outside).op(i32_const, offset::entry_slot).op(i32_add);
  access(i32_store, shared(offset::handoff));
  out_.op(i32_const, 0).op(return_).op(end);
}

/// The same for JitRuntime::finish(), at a return to the host that need not be timed.
void Probes::try_routine_return() {
  constexpr std::uint32_t slot = 0, outside = 1, left = 2;
  out_.op(block).u8(type_code::empty).op(local_get, slot);
  constant(shared(offset::no_caller));
  out_.op(i32_ne).op(br_if, 0);
  publish_outside();
  load_shared(offset::outside);
  out_.op(local_tee, outside);
  access(i32_load, offset::untimed_returns);
  out_.op(local_tee, left).op(i32_const, 0).op(i32_le_s).op(br_if, 0);

  out_.op(local_get, outside).op(local_get, left).op(i32_const, 1).op(i32_sub);
  access(i32_store, offset::untimed_returns);
  set_entered(outside, false);
  copy_to_shared(offset::handoff, slot);
  out_.op(return_).op(end);
}

/// (Tag) -> (whether to go to the wrapper, Node*). V8 inlines it, but does not count it against a caller that it might
/// inline in turn. The first result is a constant on the fast path, so the caller's test of it folds away there. A
/// third would not fit in registers, and would take room in every caller's frame.
void Probes::write_prologue() {
  constexpr std::uint32_t tag = 0;
  begin_function(linkage_.prologue());
  out_.u32(added_local_groups);
  declare_locals({.own_count = 1, .keeps_slot = true});
  publish_own_work();
  take_handoff();
  try_node(slot_, offset::slot_callee, node_);
  out_.op(local_get, tag).op(i32_ne);
  if_unlikely();
  try_node(node_, offset::alternate, node_);
  out_.op(local_get, tag).op(i32_ne);
  if_unlikely();
  out_.op(local_get, slot_).op(local_get, tag);
  call_hook(Hook::resolve);
  out_.op(local_tee, node_).op(i32_eqz).op(local_get, node_).op(return_).op(end);
  out_.op(local_get, slot_).op(local_get, node_);
  access(i32_store, offset::slot_callee);
  out_.op(end).op(i32_const, 0).op(local_get, node_).op(end);
  end_function();
}

void Probes::write_added(Linkage::Added added) {
  switch (added.kind) {
    case Linkage::Added::Kind::thunk: return write_thunk(added.original);
    case Linkage::Added::Kind::allocator_wrapper: return write_allocator_wrapper(added.original);
    case Linkage::Added::Kind::wrapper: return write_wrapper(added.original);
  }
}

void Probes::write_thunk(std::uint32_t function) {
  begin_function(linkage_.probed(function));
  out_.u32(added_local_groups);
  const std::uint32_t parameters = linkage_.module().function_type(function).params.size();
  declare_locals({.own_count = parameters, .keeps_slot = !linkage_.has_frame(function)});
  // V8 inlines no function of this size, and its sampler sees none that it has inlined.
  constexpr int too_large_to_inline = 501;
  for (int size = 0; linkage_.plan().marks_boundaries && size < too_large_to_inline; ++size) out_.op(nop);
  enter(function);
  for (const analysis::Watchpoint& watchpoint : linkage_.watchpoints(function)) watch(function, watchpoint, {});
  if (linkage_.plan().callees[function] == Callee::suspending) {
    tell(Hook::suspend);
    return call_then(function, function, [&](bool /*has_returned*/) { tell(Hook::resume); });
  }

  const std::uint32_t outer = scratch(false);
  if (has_timer()) {
    count_down_to_timed_call(outer);
    publish_node();
  }
  load_shared(offset::outside);
  out_.op(local_set, outer);
  copy_to_shared(offset::outside, node_);
  call_then(function, function, [&](bool /*has_returned*/) {
    copy_to_shared(offset::outside, outer);
    load_shared(offset::is_timing);
    if (linkage_.has_frame(function)) {
      load_from(node_, offset::is_entered);
      out_.op(i32_or);
    }
    if_unlikely();
    tell(Hook::end_timing);
    out_.op(end);
    if (!has_timer()) leave(function);
  });
}

/// It leaves the handoff as it is, so the allocator never learns of it.
void Probes::write_allocator_wrapper(std::uint32_t function) {
  begin_function(linkage_.allocator_wrapper(function));
  const auto& [params, results] = linkage_.module().function_type(function);
  out_.u32(added_local_groups);
  declare_locals({.own_count = static_cast<std::uint32_t>(params.size())});
  for (std::uint32_t i = 0; i < std::min(params.size(), Allocator::max_parameters); ++i) {
    const bool is_64 = params[i] == wasm::ValType::i64;
    if (is_64 || params[i] == wasm::ValType::i32) store_operand(i, i, is_64);
  }
  heap();
  push_tag(function);
  call_hook(Hook::begin_allocation);
  out_.op(i32_eqz).op(if_).u8(type_code::empty);
  push_arguments(function);
  out_.op(return_call, linkage_.probed(function)).op(end);

  const Allocator allocator = linkage_.plan().allocators[function].value_or(Allocator{});
  call_then(function, linkage_.probed(function), [&](bool has_returned) {
    if (has_returned && allocator.size != Allocator::none) {
      const bool is_64 = results[0] == wasm::ValType::i64;
      out_.op(local_tee, scratch(is_64));
      store_operand(0, scratch(is_64), is_64);
      if (allocator.out != Allocator::none)
        store_pointer_at(allocator.out, params[allocator.out] == wasm::ValType::i64);
    }
    constant(has_returned ? 1 : 0);
    call_hook(Hook::end_allocation);
  });
}

/// Sets the second operand to the pointer at the address in `local`. That may be anything, and must not cause a trap.
void Probes::store_pointer_at(std::uint32_t local, bool is_64) {
  constexpr std::uint32_t log2_page_size = 16;
  const std::vector<wasm::Limits>& memories = linkage_.module().memories;
  shared_base().op(i64_const, 0);
  if (!memories.empty() && memories[0].is_64 == is_64) {
    const auto widen = [&] { return is_64 ? void() : void(out_.op(i64_extend_i32_u)); };
    const auto is_in_memory = [&](std::uint32_t byte) {
      out_.op(local_get, local);
      widen();
      out_.op(i64_const, byte).op(i64_add).op(i64_const, log2_page_size).op(i64_shr_u).op(memory_size, 0);
      widen();
      out_.op(i64_lt_u);
    };
    is_in_memory(0);
    is_in_memory(is_64 ? 7 : 3);
    out_.op(i32_and).op(if_).u8(type_code::i64);
    out_.op(local_get, local).op(is_64 ? i64_load : i64_load32_u).u8(0).u32(0);
    out_.op(else_).op(i64_const, 0).op(end).op(i64_or);
  }
  access(i64_store, operand(1));
}

void Probes::write_wrapper(std::uint32_t function) {
  begin_function(linkage_.wrapper(function));
  const std::uint32_t slot = linkage_.module().function_type(function).params.size();
  out_.u32(1).u32(1).u8(type_code::i32);
  load_shared(offset::wrapped);
  out_.op(local_set, slot);
  call_then(function, linkage_.probed(function), [&](bool /*has_returned*/) {
    out_.op(local_get, slot);
    call_hook(Hook::finish);
  });
}

}  // namespace wasmscope::jit
