#include "runtime/rewrite/jit_runtime.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "profiler/function_registry.hpp"

namespace wasmscope::rewrite {
namespace {

/// Compiled code that is slow for its kind. A poll costs about as much as 3,000 instructions of the usual kind.
constexpr double instructions_per_ms = 1.25e6;
constexpr std::uint32_t max_doubts = 1000;  // in a profile; each costs a stack trace
constexpr std::int64_t endless_fuel = std::int64_t{1} << 60;

// NOLINTNEXTLINE(misc-no-recursion)
[[gnu::noinline]] void descend(int frames) {
  [[maybe_unused]] static volatile int deepest = 0;
  if (frames > 0) descend(frames - 1);
  deepest = frames;
}

/// A deep recursion would overflow the engine's stack in whatever goes deepest, which is this runtime, and leave it
/// half way through a change. This makes it overflow first.
void probe_stack(Node& node) {
  constexpr std::uint32_t deep = 500;
  constexpr int frames_in_64_kb = 2000;
  if (node.depth <= deep || node.has_room) return;
  descend(frames_in_64_kb);
  node.has_room = true;
}

}  // namespace

JitRuntime::JitRuntime(Recorder& recorder, JitHost& host)
    : recorder_(recorder),
      host_(host),
      functions_{{.id = excluded_functions}, {.id = folded_paths}},
      hooks_(recorder, *this, Hooks::Counting::by_runtime) {
  shared_.handoff = &shared_.no_caller;
  shared_.outside = shared_.no_caller.callee = &tree_.root();
  flags_changed();
}

void JitRuntime::add_functions(FunctionId first, const std::vector<Shape>& shapes) {
  for (const Shape& shape : shapes) {
    functions_.push_back({first++, shape});
    // What runs with no frame at all is counted in the root.
    functions_[PathTree::root_tag].shape.is_counted |= shape.is_counted;
  }
}

Node& JitRuntime::child(Node& parent, Tag tag) {
  if (Node* known = tree_.find(parent, tag)) return *known;
  Node& place = tree_.place_for_new(parent);
  if (Node* known = &place != &parent ? tree_.find(place, tag) : nullptr) return *known;
  if (tree_.is_about_to_grow()) probe_stack(parent);
  Node& node = tree_.add(&place, tag, functions_[tag].shape.slot_count);
  refuel(node);
  return node;
}

Node* JitRuntime::resolve(Slot& slot, Tag tag) {
  if (&slot == &shared_.no_caller) return enter_from_host(tag);
  Node& caller = *slot.caller;
  const Shape& shape = functions_[tag].shape;
  if (shape.is_exported && is_left_over(slot, tag)) return enter_from_host(tag);

  if (&slot == &caller.timed_slot) {
    // Tail calls come this way too, so that a chain of them needs only the one bracket.
    Node& node = child(caller, tag);
    if (timekeeper_) {
      probe_stack(node);
      timekeeper_->end_timed_calls(caller);
      if (shape.is_timed) timekeeper_->begin_timed_call(node);
    }
    return &node;
  }
  if (!shape.is_timed) return slot.callee = &child(caller, tag);
  shared_.bracketed = &slot;
  shared_.handoff = &caller.timed_slot;
  return nullptr;
}

/// A call that traps before it arrives leaves its handoff behind, for the host's next call to find. Only the engine's
/// stack can tell, so it is asked about new paths that look odd, and about a limited number that merely could be.
bool JitRuntime::is_left_over(Slot& slot, Tag tag) {
  Node& caller = *slot.caller;
  if (&slot == &caller.entry_slot || &slot == &caller.timed_slot || tree_.find(caller, tag) != nullptr) return false;
  if (!functions_[tag].shape.is_host_only) {
    const auto index = static_cast<std::size_t>(&slot - reinterpret_cast<Slot*>(&caller + 1));
    if (!functions_[caller.tag].shape.indirect_slots[index] || doubts_left_ == 0) return false;
    --doubts_left_;
  }
  const std::optional<std::uint32_t> really_open = host_.open_imports();
  if (!really_open) return false;
  // One more than is known of means that the call is alive, and went to the host by a way that has no probes.
  std::uint32_t known_open = 0;
  for (const Node* node = shared_.outside; node->depth != 0; node = node->parent) known_open += node->is_entered;
  return *really_open <= known_open;
}

Node* JitRuntime::enter_from_host(Tag tag) {
  if (shared_.outside->is_entered && shared_.outside->depth != 0) {
    // The last call from here trapped, and no catch in WebAssembly sees a trap go by.
    if (const auto still_open = host_.open_imports()) close_dead_imports(*still_open);
  }
  Node& outside = *shared_.outside;
  if (timekeeper_ && outside.is_entered) timekeeper_->after_trap(outside);
  const Shape& shape = functions_[tag].shape;
  Node& node = shape.has_frame ? child(outside, tag) : outside;
  if (shape.has_frame && !shape.is_timed) outside.entry_slot.callee = &node;
  take_control(node);
  ran_uncounted_ |= !shape.is_counted;
  ++unfinished_entries_;
  shared_.bracketed = &shared_.no_caller;
  shared_.handoff = &outside.entry_slot;
  return nullptr;
}

void JitRuntime::take_control(Node& node) {
  if (!is_end_of_task_scheduled_) {
    host_.schedule_end_of_task();
    is_end_of_task_scheduled_ = true;
  }
  end_import(node);
  shared_.outside->is_entered = true;
}

void JitRuntime::close_dead_imports(std::uint32_t still_open) {
  std::vector<Node*> open;
  for (Node* node = shared_.outside; node != nullptr; node = node->parent) {
    if (node->is_entered || node->depth == 0) open.push_back(node);
  }
  for (; open.size() > still_open + 1; open.erase(open.begin())) open.front()->is_entered = false;
  shared_.outside = open.front();
}

void JitRuntime::finish(Slot& slot) {
  if (&slot == &shared_.no_caller) {
    --unfinished_entries_;
    suspend();
  } else if (timekeeper_) {
    timekeeper_->end_timed_calls(*slot.caller);
  }
}

void JitRuntime::suspend() {
  Node& outside = *shared_.outside;
  shared_.handoff = &shared_.no_caller;
  outside.is_entered = false;
  if (!timekeeper_) return;
  probe_stack(outside);
  timekeeper_->return_to(outside);
}

void JitRuntime::resume(Node& node) { take_control(node); }

void JitRuntime::begin_import(Node& node) {
  if (timekeeper_) {
    probe_stack(node);
    timekeeper_->begin_import(node);
  } else {
    node.untimed_imports = std::numeric_limits<std::int32_t>::max();
  }
}

void JitRuntime::end_import(Node& node) {
  if (shared_.is_timing != 0) timekeeper_->end_stay(node);  // NOLINT(bugprone-unchecked-optional-access)
}

std::int64_t JitRuntime::poll(Node& node, std::int64_t fuel) {
  if (fuel == tick_of_caller) {
    if (!timekeeper_ || node.depth == 1) return 0;
    probe_stack(node);
    hooks_.tick();
    timekeeper_->poll(*node.parent);
    return 0;
  }
  node.fuel = fuel;
  probe_stack(node);
  refuel(node);
  // With fuel left, it was the timer. Else its counter holds only the host's ticks, or one that a long copy hid.
  if (fuel >= 0) {
    hooks_.tick();
  } else if (-fuel < static_cast<std::int64_t>(TimerWatch::long_instruction)) {
    hooks_.skip_ticks();
  }
  if (timekeeper_) timekeeper_->poll(node);
  return node.fuel;
}

/// Each path burns its own fuel, so that one subtraction both counts instructions and spends the work budget. Drawn
/// from an exponential distribution, the amounts add up to one budget that any instruction is as likely to end.
void JitRuntime::refuel(Node& node) {
  // A float, since the logarithm of a double brings a table of 4 KB.
  const auto uniform = static_cast<float>(1 - random_.between(0, 1));
  const auto fuel = mean_fuel_ == 0 ? endless_fuel : static_cast<std::int64_t>(-mean_fuel_ * std::log(uniform));
  node.granted += fuel - node.fuel;
  node.fuel = fuel;
}

void JitRuntime::end_task() {
  is_end_of_task_scheduled_ = false;
  close_dead_imports(0);
  shared_.handoff = &shared_.no_caller;
  if (timekeeper_) timekeeper_->rest_at(tree_.root());
  tree_.root().is_entered = false;
}

void JitRuntime::flags_changed() {
  if (timekeeper_) {
    timekeeper_.reset();
    hooks_.end_import();
    hooks_.end_slice(0);
  }
  shared_.is_timing = 0;
  mean_fuel_ = recorder_.is_profiling() ? hooks_.poll_period_ms() * instructions_per_ms : 0;
  if (mean_fuel_ != 0 && unfinished_entries_ == 0 && tree_.is_half_full()) {
    tree_.clear();
    shared_.handoff = &shared_.no_caller;
    shared_.outside = shared_.no_caller.callee = &tree_.root();
  }
  for (Node* node : tree_.nodes()) {
    node->calls = node->published_calls = 0;
    node->granted = node->fuel = 0;
    node->untimed_imports = 0;
    node->import_crossing = node->return_crossing = nullptr;
    refuel(*node);
  }
  ran_uncounted_ = false;
  doubts_left_ = max_doubts;
  if (recorder_.is_profiling()) timekeeper_.emplace(recorder_, hooks_, shared_, functions_);
}

void JitRuntime::profile_will_change(const ProfileOptions* /*options*/) {
  if (timekeeper_) timekeeper_->rest_at(*shared_.outside);
}

void JitRuntime::publish_counts(CallTree& tree) {
  const std::vector<Node*>& nodes = tree_.nodes();
  std::vector<bool> is_needed(nodes.size());
  for (std::size_t i = nodes.size() - 1; i > 0; --i) {
    const Node& node = *nodes[i];
    const bool has_counts = node.calls != node.published_calls || node.granted != node.fuel;
    if (is_needed[i] || (has_counts && functions_[node.tag].shape.is_counted)) {
      is_needed[i] = is_needed[node.parent->index] = true;
    }
  }
  std::vector<CallNode*> paths(nodes.size(), &tree.root());
  for (Node* node : nodes) {
    if (!is_needed[node->index] && node->depth != 0) continue;
    const auto& [id, shape] = functions_[node->tag];
    CallNode*& path = paths[node->index];
    if (node->depth != 0) {
      path = paths[node->parent->index];
      if (id == folded_paths || recorder_.flags(id) != 0) {
        path = &tree.child(*path, id);
        path->calls += node->calls - node->published_calls;
      }
    }
    if (shape.is_counted) path->self_instructions += node->granted - node->fuel;
    node->published_calls = node->calls;
    node->granted = node->fuel;
  }
  if (is_needed[PathTree::folded_tag]) {
    recorder_.warn(
        "Rewritten code took more call paths than are kept. Later paths are listed by function under "
        "\"(folded paths)\": each function's calls and self figures still hold, but its callers' totals "
        "leave them out.");
  }
}

void JitRuntime::amend(Profile& profile) {
  if (!ran_uncounted_ || profile.mode != Mode::exact) return;
  const std::string reason = "a module was rewritten for sample mode when it was instantiated, so it has only time";
  for (Capability& capability : profile.capabilities) {
    if (capability.name != "instructions") continue;
    capability.state = CapabilityState::unavailable;
    capability.reason = reason;
  }
  profile.warnings.push_back(concat("Calls and instructions are missing: ", reason, "."));
  const auto has_counts = [](const Thread& thread) {
    return std::ranges::any_of(thread.paths, [](const CallPath& path) { return path.self_instructions != 0; });
  };
  if (std::ranges::none_of(profile.threads, has_counts)) profile.mode = Mode::sample;
}

}  // namespace wasmscope::rewrite
