#include "runtime/jit/record/timekeeper.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "runtime/jit/record/path_tree.hpp"

namespace wasmscope::jit {
namespace {

constexpr Hooks::Token hidden = ~Hooks::Token{0};

const Node* callee_of(const Slot& slot) {
  const Node* node = slot.callee != nullptr && slot.callee->parent == slot.caller ? slot.callee : slot.caller;
  return node != nullptr && node->depth != 0 ? node : nullptr;
}

}  // namespace

const Node* place_of(const TickLog::Tick& tick, bool is_probes_turn) {
  const auto* node = static_cast<const Node*>(tick.address);
  if (node == nullptr) return nullptr;
  switch (tick.position) {
    case Position::running: return node;
    case Position::calling: return is_probes_turn ? nullptr : callee_of(*static_cast<const Slot*>(tick.address));
    case Position::calling_indirectly: {
      const Node* caller = static_cast<const Slot*>(tick.address)->caller;
      return caller != nullptr && caller->depth != 0 ? caller : nullptr;
    }
    case Position::in_host: return node->depth != 0 ? node : nullptr;
  }
  std::unreachable();
}

Timekeeper::Timekeeper(Recorder& recorder, Hooks& hooks, Shared& shared, const std::vector<TaggedFunction>& functions,
                       const ScriptPaths& scripts)
    : recorder_(recorder), hooks_(hooks), shared_(shared), functions_(functions), scripts_(scripts) {
  if (const ReadTimer read = hooks.options()->read_timer) ticks_.emplace(read);
  if (hooks.times_calls()) hook_meter_.emplace(hooks.chores());
  hand_over(*shared_.outside);
}

InstrumentationFlags Timekeeper::flags_of(const Node& node) const {
  if (scripts_.hides(node)) return 0;
  return node.tag == PathTree::folded_tag ? instrument::frame : recorder_.flags(id_of(node));
}

void Timekeeper::show(const Node& running) {
  const Node& node = scripts_.place_of(running);
  const auto is_shown = [this](const Node& on_path) {
    if (on_path.depth > frames_.size()) return false;
    const Frame& frame = frames_[on_path.depth - 1];
    return frame.node == &on_path && frame.calls == on_path.calls;
  };
  const Node* known = &node;
  for (; known->depth != 0 && !is_shown(*known); known = known->parent) unshown_.push_back(known);
  Hooks::Token leave_to = hidden;
  for (; frames_.size() > known->depth; frames_.pop_back()) leave_to = std::min(leave_to, frames_.back().token);
  hooks_.leave(leave_to, 0);
  for (const Node* next : std::views::reverse(unshown_)) {
    frames_.push_back({next, next->calls, flags_of(*next) != 0 ? hooks_.push(id_of(*next)) : hidden});
  }
  unshown_.clear();
  if (!scripts_.is_active() || hooks_.options()->lines != true) return;
  for (const Frame& frame : std::views::reverse(frames_)) {
    if (frame.token == hidden || scripts_.line_of(*frame.node) == 0) continue;
    hooks_.set_line(frame.token, scripts_.line_of(*frame.node));
    // The callers of a call that was shown before are where they were.
    if (frame.node->depth <= known->depth && !has_switched_) break;
  }
  has_switched_ = false;
}

void Timekeeper::show_anew() {
  // A traced call must not be cut in two. The profile drops those frames anyway.
  std::size_t kept = frames_.size();
  for (std::size_t depth = kept; depth-- > 0;) {
    if (frames_[depth].node == nullptr) break;
    const InstrumentationFlags flags = flags_of(*frames_[depth].node);
    if ((flags & instrument::traced) != 0) break;
    if (flags == 0 && frames_[depth].token != hidden) kept = depth;
  }
  if (kept == frames_.size()) return;
  hooks_.leave(frames_[kept].token, 0);
  frames_.resize(kept);
}

void Timekeeper::take_ticks(const auto& node_of) {
  if (!ticks_ || shared_.is_timing != 0) return;
  const auto sample = [&](const TickLog::Tick& tick) {
    const Node* node = node_of(tick);
    if (node != nullptr) {
      show(*node);
    } else if (tick.position == Position::in_host) {
      show(*static_cast<const Node*>(tick.address));  // so that no span goes on through idle time
    }
    const Hooks::Token token = hooks_.depth();
    if (node != nullptr && tick.address == compiled_through_) hooks_.push(compiling_time);
    hooks_.sample(tick.at_ms, node != nullptr);
    hooks_.leave(token, 0);
  };
  ticks_->take([this] { return hooks_.read_clock(); }, sample);
}

void Timekeeper::allow_for_callbacks(double duration_ms) {
  callbacks_ms_ = std::min(callbacks_ms_ + duration_ms, 2 * hooks_.options()->interval_ms);
}

const Node* Timekeeper::place(const TickLog::Tick& tick) {
  if (tick.position == Position::calling_indirectly && callbacks_ms_ > 0) {
    callbacks_ms_ -= hooks_.options()->interval_ms;
    return nullptr;
  }
  if (tick.position == Position::calling) is_probes_turn_ = !is_probes_turn_;
  const Node* node = place_of(tick, is_probes_turn_);
  return node != nullptr && scripts_.is_own(*node) ? nullptr : node;
}

void Timekeeper::take_ticks() {
  take_ticks([this](const TickLog::Tick& tick) { return place(tick); });
}

void Timekeeper::poll(Node& node) {
  // After a wait, or when control came back by a way that has no probes.
  if (shared_.is_timing != 0) end_stay(node);
  take_ticks();
  if (!ticks_) {
    show(node);
    hooks_.read_clock();
  }
  hooks_.report_if_due();
}

void Timekeeper::begin_wait(Node& node) {
  take_ticks();
  show(node);
  if (!ticks_) hooks_.read_clock();
  frames_.push_back({nullptr, 0, hooks_.push(waiting_time)});
  hooks_.begin_import(0);
  stay_ = {.node = &node, .is_wait = true};
  shared_.is_timing = 1;
}

void Timekeeper::first_call(const Slot& slot, Node& node) {
  first_called_ = &node;
  if (functions_[node.tag].shape.shows_compiling) compiled_through_ = &slot;
  take_ticks([&](const TickLog::Tick& tick) { return tick.address == &slot ? &node : place(tick); });
  compiled_through_ = nullptr;
}

void Timekeeper::begin_traced_call(Node& node) {
  if ((flags_of(node) & instrument::traced) == 0) return;
  show(*node.parent);
  const std::uint64_t this_call = functions_[node.tag].shape.is_counted ? 1 : 0;
  frames_.push_back({&node, node.calls + this_call, hooks_.enter(id_of(node), 0)});
}

void Timekeeper::end_traced_calls(Node& caller) {
  take_ticks();
  show(caller);
}

void Timekeeper::switch_callers(const Node& before, const Node& after) {
  if (shared_.is_timing != 0) return;
  for (const Node* caller : {&before, &after}) {
    show(*caller);
    hooks_.read_clock();
  }
}

NodeId Timekeeper::path_for_bytes(const Node& node, const TaggedFunction* allocator) {
  show(node);
  const bool takes_own_frame =
      hooks_.depth() == 0 && allocator != nullptr && allocator->shape.has_frame && recorder_.flags(allocator->id) != 0;
  if (!takes_own_frame) return hooks_.current_node().id;
  const Hooks::Token token = hooks_.push(allocator->id);
  const NodeId own = hooks_.current_node().id;
  hooks_.leave(token, 0);
  return own;
}

/// Showing the call anew for each block would end the timed calls above it.
NodeId Timekeeper::path_for_script_bytes(const Node& running, FunctionId function) {
  if (script_bytes_.running == &running && script_bytes_.function == function) return script_bytes_.path;
  show(running);
  script_bytes_ = {&running, function, hooks_.innermost_path_of(function).value_or(hooks_.current_node().id)};
  return script_bytes_.path;
}

void Timekeeper::begin_timed_call(Node& node) {
  if (ticks_) return begin_stay(node, node.import_timing, node.untimed);
  if (shared_.is_timing != 0) end_stay(node);
  const double now_ms = hooks_.now_ms();
  if (hook_meter_ && scripts_.is_own(node)) {
    node.untimed = std::numeric_limits<std::int32_t>::max();
    if (!scripts_.is_own(*node.parent)) hook_meter_->begin(node, now_ms);
    return;
  }
  show(node);
  if (&scripts_.place_of(node) != &node) {
    node.untimed = 0;
  } else if (frames_.back().token == hidden) {
    node.untimed = std::numeric_limits<std::int32_t>::max();
  } else {
    node.untimed = -1;
    hooks_.begin_timed_call(&node.untimed, now_ms, std::exchange(first_called_, nullptr) == &node);
  }
}

void Timekeeper::end_timed_call(Node& node) {
  const double now_ms = hooks_.now_ms();
  if (hook_meter_ && scripts_.is_own(node) && hook_meter_->end(node, now_ms)) return;
  node.untimed = 0;
  if (&scripts_.place_of(node) != &node || scripts_.hides(node)) return;
  show(node);
  // It is not if a profile began in the call, or the call was suspended.
  if (hooks_.is_top_timed()) hooks_.end_timed_call(now_ms);
}

void Timekeeper::return_to(Node& outside) {
  if (ticks_ || outside.depth == 0 || outside.untimed >= 0)
    return begin_stay(outside, outside.return_timing, outside.untimed_returns);
  outside.untimed_returns = std::numeric_limits<std::int32_t>::max();  // the import is timed as a call
}

void Timekeeper::begin_stay(Node& node, CallTiming*& timing, std::int32_t& untimed) {
  if (shared_.is_timing != 0) end_stay(node);
  if (timing == nullptr) timing = &timings_.emplace_back();
  untimed = 0;
  hand_over(node);
  stay_ = {&node, timing, &untimed, hooks_.now_ms()};
}

void Timekeeper::hand_over(Node& node) {
  take_ticks();
  show(node);
  if (node.depth == 0) {
    hooks_.end_slice(0);
  } else {
    hooks_.begin_import(0);
  }
  stay_ = {.node = &node};
  shared_.is_timing = 1;
}

void Timekeeper::end_stay(Node& node) {
  shared_.is_timing = 0;
  if (stay_.timing != nullptr) {
    const double duration_ms = hooks_.now_ms() - stay_.start_ms;
    *stay_.untimed = stay_.timing->note(duration_ms, CallTiming::spacing_with_timer_ms, 0, random_);
  }
  if (stay_.node->depth == 0 && !stay_.is_wait) {
    // The host that goes unseen may be another runtime, whose time this one would take.
    if (!hooks_.is_alone()) stay_.node->untimed_returns = 0;
    may_be_idle_ = stay_.node->untimed_returns > 0;
    hooks_.begin_slice(0);
    show(node);  // a run too short for a tick is charged to its outermost call
  } else if (stay_.is_wait) {
    hooks_.end_import();
    show(*stay_.node);
  } else {
    hooks_.end_import();
    // A profile that began inside this import has had no slice yet.
    if (stay_.timing == nullptr) hooks_.begin_slice(0);
    // Its span is complete, even where nothing counts calls and so the next one would look the same.
    const Shape& shape = functions_[stay_.node->tag].shape;
    if (shape.slot_count == 0 && !shape.is_traced) show(*stay_.node->parent);
  }
  if (ticks_) ticks_->skip();
}

/// The trap left its position behind, and ticks have found that since.
void Timekeeper::after_trap(Node& outside) {
  if (shared_.is_timing != 0) return;
  take_ticks([&outside](const TickLog::Tick&) { return outside.depth != 0 ? &outside : nullptr; });
  if (ticks_) return;
  show(outside);
  const bool was_idle = std::exchange(may_be_idle_, true);
  hooks_.read_clock();
  may_be_idle_ = was_idle;
}

void Timekeeper::rest_at(Node& outside) {
  if (outside.is_entered != 0) after_trap(outside);
  if (shared_.is_timing != 0) {
    if (stay_.node == &outside && !stay_.is_wait) return;
    end_stay(outside);
  }
  hand_over(outside);
}

}  // namespace wasmscope::jit
