#include "runtime/jit/record/jit_runtime.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "recorder/capabilities.hpp"
#include "recorder/function_registry.hpp"
#include "runtime/jit/record/path_counts.hpp"
#include "runtime/jit/record/stack_probe.hpp"

namespace wasmscope::jit {
namespace {

constexpr std::uint32_t max_stack_traces = 1000;  // in a profile; each costs a stack trace

}  // namespace

JitRuntime::JitRuntime(Recorder& recorder, JitHost& host)
    : recorder_(recorder),
      host_(host),
      functions_{{.id = excluded_functions}, {.id = folded_paths}},
      hooks_(recorder, *this, Hooks::Counting::by_runtime) {
  shared_.handoff = &shared_.no_caller;
  shared_.outside = shared_.no_caller.callee = &tree_.root();
  recorder.script_host = this;
  flags_changed();
}

void JitRuntime::add_module(LoadedModule module, FunctionId first, const std::vector<Shape>& shapes) {
  const auto place = static_cast<std::uint32_t>(modules_.size());
  module.first_tag = next_tag();
  module.function_count = shapes.size();
  modules_.push_back(std::move(module));
  for (const Shape& shape : shapes) {
    functions_.push_back({first++, place, shape});
    tree_.add_function(shape.slot_count, shape.counter_count());
    // What runs with no frame at all is counted in the root.
    functions_[PathTree::root_tag].shape.is_counted |= shape.is_counted;
  }
}

void JitRuntime::will_instantiate(Tag tag) { introduce(tag); }

void JitRuntime::notify_at_polls() {
  notifies_at_polls_ = true;
  if (!timekeeper_) flags_changed();
}

Node& JitRuntime::child(Node& parent, Tag tag) {
  std::size_t next_new = tree_.nodes().size();
  Node& node = tree_.child(parent, tag);
  for (; next_new < tree_.nodes().size(); ++next_new) renew_budget(*tree_.nodes()[next_new]);
  return node;
}

Node* JitRuntime::resolve(Slot& slot, Tag tag) {
  Node* node = &slot == &shared_.no_caller ? enter_from_host(tag) : resolve_call(slot, tag);
  if (node != nullptr && node->mark < 0) set_mark(*node, static_cast<Mark>(tag));
  return node;
}

Node* JitRuntime::resolve_call(Slot& slot, Tag tag) {
  Node& caller = *slot.caller;
  Node& parent = scripts_.is_active() ? scripts_.parent_for(slot) : caller;
  hide_dispatch();
  const Shape& shape = functions_[tag].shape;
  if (shape.is_exported && is_left_over(slot, tag)) {
    entries_.lose_track();
    return enter_from_host(tag);
  }

  if (&slot == &caller.traced_slot) {
    // Tail calls come this way too, so that a chain of them needs only the one wrapper.
    Node& node = child(parent, tag);
    if (timekeeper_) {
      if (!stack_.has_room(node)) probe_stack(StackRoom::for_own_code);
      timekeeper_->end_traced_calls(caller);
      if (shape.is_traced) timekeeper_->begin_traced_call(node);
    }
    return &node;
  }
  const bool may_be_called_back = caller.calls_host_unseen && shape.has_wrapper && is_indirect(slot);
  if (shape.is_traced || may_be_called_back) return call_again(slot, caller.traced_slot);
  Node& node = child(parent, tag);
  if (!std::exchange(functions_[tag].has_run, true) && timekeeper_ && stack_.has_room(node)) {
    timekeeper_->first_call(slot, node);
  }
  // The Slot does not remember such a call, so that it is noticed in each profile.
  if (stack_.is_at_limit(node)) return &node;
  // Folded paths have many callers, and would lead each to the others' callees.
  if (node.parent == &parent && slot.callee->parent == &parent) {
    node.alternate = slot.callee;
    slot.callee->alternate = &node;
  }
  return slot.callee = &node;
}

/// Has the function's wrapper call it through another Slot, and then finish() the one that it came through.
Node* JitRuntime::call_again(Slot& slot, Slot& through) {
  shared_.wrapped = &slot;
  shared_.handoff = &through;
  return nullptr;
}

bool JitRuntime::is_indirect(const Slot& slot) const {
  const Shape& caller = functions_[slot.caller->tag].shape;
  const auto* first = reinterpret_cast<const Slot*>(slot.caller->counters() + caller.counter_count());
  const auto index = static_cast<std::size_t>(&slot - first);
  return index < caller.slot_count && caller.indirect_slots[index];
}

std::optional<std::uint32_t> JitRuntime::open_imports(Tag entered) {
  const TaggedFunction& function = functions_[entered];
  const std::uint32_t hook = modules_[function.module].function_count + std::to_underlying(Hook::resolve);
  const bool is_in_prologue = function.shape.has_frame;
  const bool is_in_allocator_wrapper = function.shape.allocator.has_value();
  return host_.open_imports(hook, 1 + is_in_prologue + is_in_allocator_wrapper);
}

/// A call that traps before it arrives leaves its handoff behind, for the host's next call to find. Only the engine's
/// stack can tell, so it is asked about new paths that look odd, and about a limited number that merely could be.
bool JitRuntime::is_left_over(Slot& slot, Tag tag) {
  Node& caller = *slot.caller;
  if (&slot == &caller.entry_slot || &slot == &caller.traced_slot) return false;
  if (tree_.find(scripts_.stand_in(caller), tag) != nullptr) return false;
  if (!functions_[tag].shape.is_host_only) {
    if (!is_indirect(slot) || stack_traces_left_ == 0) return false;
    --stack_traces_left_;
  }
  const std::optional<std::uint32_t> really_open = open_imports(tag);
  if (!really_open) return false;
  // One more than is known of means that the call is alive, and went to the host by a way that has no probes.
  std::uint32_t known_open = 0;
  for (const Node* node = shared_.outside; node->depth != 0; node = node->parent) known_open += node->is_entered;
  caller.calls_host_unseen |= *really_open > known_open ? 1U : 0U;
  return *really_open <= known_open;
}

Node* JitRuntime::enter_from_host(Tag tag) {
  if (shared_.outside->is_entered != 0 && shared_.outside->depth != 0) {
    // The last call from here trapped, and no catch in WebAssembly sees a trap go by.
    if (const auto still_open = open_imports(tag)) close_dead_imports(*still_open);
  }
  Node& outside = *shared_.outside;
  suspect_trap(outside);
  if (timekeeper_ && outside.is_entered != 0) timekeeper_->after_trap(outside);
  const Shape& shape = functions_[tag].shape;
  const bool may_redirect = scripts_.may_redirect(outside);
  Node& node = shape.has_frame ? child(may_redirect ? scripts_.stand_in(outside) : outside, tag) : outside;
  if (shape.has_frame && !shape.is_traced) {
    outside.entry_slot.callee = &node;
    if (!may_redirect) shared_.routine_entries[tag % routine_entry_count] = &node;
  }
  take_control(node);
  allocations_.host_calls_in();
  if (timekeeper_) introduce(tag);
  ran_uncounted_ |= !shape.is_counted;
  ++shared_.unfinished_entries;
  return call_again(shared_.no_caller, outside.entry_slot);
}

void JitRuntime::take_control(Node& node) {
  if (shared_.is_between_tasks != 0) {
    host_.schedule_end_of_task();
    shared_.is_between_tasks = 0;
  }
  end_stay(node);
  shared_.outside->is_entered = 1;
}

void JitRuntime::close_dead_imports(std::uint32_t still_open) {
  std::vector<Node*> open;
  for (Node* node = shared_.outside; node != nullptr; node = node->parent) {
    if (node->is_entered != 0 || node->depth == 0) open.push_back(node);
  }
  for (; open.size() > still_open + 1; open.erase(open.begin())) open.front()->is_entered = 0;
  shared_.outside = open.front();
}

void JitRuntime::finish(Slot& slot) {
  if (&slot == &shared_.no_caller) {
    --shared_.unfinished_entries;
    return give_control();
  }
  if (timekeeper_) timekeeper_->end_traced_calls(*slot.caller);
  // The host may call back again before that indirect call returns.
  if (slot.caller->calls_host_unseen && is_indirect(slot)) shared_.handoff = &slot;
}

void JitRuntime::suspend() {
  entries_.suspend();
  give_control();
}

void JitRuntime::give_control() {
  Node& outside = *shared_.outside;
  shared_.handoff = &shared_.no_caller;
  outside.is_entered = 0;
  if (!timekeeper_) {
    outside.untimed_returns = std::numeric_limits<std::int32_t>::max();
  } else if (--outside.untimed_returns < 0 && stack_.has_room(outside)) {
    timekeeper_->return_to(outside);
  }
}

void JitRuntime::resume(Node& node) {
  entries_.resume();
  take_control(node);
  if (timekeeper_) timekeeper_->poll(node);
}

void JitRuntime::begin_timing(Node& node) {
  if (timekeeper_ && stack_.has_room(node)) {
    timekeeper_->begin_timed_call(node);
  } else {
    node.untimed = std::numeric_limits<std::int32_t>::max();
  }
}

void JitRuntime::end_timing(Node& node) {
  // An import has caught the trap of a call that it made.
  const bool has_caught = node.is_entered != 0 && &node != shared_.outside;
  if (has_caught) suspect_trap(node);
  if (has_caught && timekeeper_) timekeeper_->after_trap(node);
  if (has_caught) node.is_entered = 0;
  end_stay(node);
  if (timekeeper_ && node.untimed < 0) timekeeper_->end_timed_call(node);
}

void JitRuntime::end_stay(Node& node) {
  if (shared_.is_timing != 0) timekeeper_->end_stay(node);
}

bool JitRuntime::begin_allocation(std::uint32_t heap, Tag tag) {
  const bool from_host = shared_.handoff == &shared_.no_caller;
  if (allocations_.is_in_call(from_host)) return false;
  const TaggedFunction& function = functions_[tag];
  Node& caller = from_host ? *shared_.outside : *shared_.handoff->caller;
  allocations_.begin();
  if (!timekeeper_ || hooks_.heap() == nullptr) return true;
  const Chore chore(hooks_);
  allocations_.record_call(function.shape.allocator.value_or(Allocator{}), heap_site(heap, caller, function));
  return true;
}

void JitRuntime::heap_event(Node& node) {
  if (!timekeeper_ || hooks_.heap() == nullptr || allocations_.is_in_call(false)) return;
  const Chore chore(hooks_);
  const auto [bytes, heap, block, tagged_event] = shared_.operands;
  const TaggedFunction& function = functions_[tagged_event >> 8];
  HeapSite site = heap_site(heap, node, function);
  site.function = function.id;
  allocations_.note(site, static_cast<HeapEvent>(tagged_event & 0xff), block, bytes);
}

/// Control is at `node`, and in `function` or about to call it.
HeapSite JitRuntime::heap_site(std::uint64_t heap, Node& node, const TaggedFunction& function) {
  if (!stack_.has_room(node)) probe_stack(StackRoom::for_own_code);
  const TaggedFunction& running = functions_[node.tag];
  const Node* outer = &node;
  while (functions_[outer->tag].shape.is_allocator_wrapper) outer = outer->parent;
  const Node& charged = outer->depth != 0 ? *outer : node;
  const auto& code = functions_[charged.tag].shape.code;
  return {.space = AllocationTracker::space_of(heap),
          .path = timekeeper_->path_for_bytes(charged, function.shape.allocator ? &function : nullptr),
          .function = running.id,
          .traits = modules_[function.module].memory.traits,
          .offset = code && point_of(charged.mark) > 0 ? code->graph.instruction_at(point_of(charged.mark)) : 0};
}

void JitRuntime::end_task() {
  look_for_trap();
  entries_.forget_trapped(shared_, host_.can_suspend());
  shared_.is_between_tasks = 1;
  close_dead_imports(0);
  outside_own_work_.clear();
  allocations_.end_task();
  shared_.handoff = &shared_.no_caller;
  if (timekeeper_) timekeeper_->rest_at(tree_.root());
  tree_.root().is_entered = 0;
}

void JitRuntime::flags_changed() {
  scripts_.deactivate();
  if (timekeeper_) {
    timekeeper_.reset();
    hooks_.end_import();
    hooks_.end_slice(0);
  }
  shared_.is_timing = 0;
  const bool wants_room = recorder_.is_profiling() && tree_.is_half_full();
  if (wants_room && shared_.unfinished_entries != 0 && !host_.may_be_in_guest()) end_task();
  if (wants_room && shared_.unfinished_entries == 0) {
    tree_.clear();
    go_.reset();
    shared_.handoff = &shared_.no_caller;
    shared_.outside = shared_.no_caller.callee = &tree_.root();
  }
  blocks_.forget_stops();
  for (Node* node : tree_.nodes()) {
    if (const auto& code = functions_[node->tag].shape.code) blocks_.take(*node, code->graph);
    node->calls = node->published_calls = node->resumptions = 0;
    node->granted = node->budget = 0;
    node->untimed = node->untimed_returns = 0;
    node->is_probed = node->has_room;
    node->import_timing = node->return_timing = nullptr;
    renew_budget(*node);
  }
  shared_.routine_entries.fill(&tree_.root());
  ran_uncounted_ = false;
  stack_traces_left_ = max_stack_traces;
  allocations_.profile_changed();
  for (LoadedModule& module : modules_) module.is_introduced = false;
  if (!recorder_.is_profiling()) return stack_.forget_overflow();
  timekeeper_.emplace(recorder_, hooks_, shared_, functions_, scripts_);
  for (const Node* live = shared_.outside; live->depth != 0; live = live->parent) {
    if (live->tag != PathTree::folded_tag && scripts_.role_of(live->tag) != ScriptPaths::Role::script)
      introduce(live->tag);
  }
}

void JitRuntime::give_way() {
  Node& outside = *shared_.outside;
  if (!timekeeper_ || outside.is_entered != 0 || shared_.is_timing != 0) return;
  outside.untimed_returns = 0;
  timekeeper_->rest_at(outside);
}

void JitRuntime::profile_will_change(const ProfileOptions* /*options*/) {
  if (shared_.unfinished_entries != 0 && !host_.may_be_in_guest()) look_for_trap();
  if (timekeeper_) timekeeper_->rest_at(*shared_.outside);
}

void JitRuntime::publish_counts(CallTree& tree) {
  scripts_.settle_counts();
  publish_path_counts(tree_, blocks_, functions_, scripts_, recorder_, tree, hooks_.lines());
}

/// The host has control at `outside`. If its call from there is still under way, a trap may have ended that.
void JitRuntime::suspect_trap(const Node& outside) {
  const Node* entered = outside.entry_slot.callee;
  if (outside.is_entered != 0 && entered != nullptr) suspected_module_ = functions_[entered->tag].module;
}

/// No rewritten code may be on the stack.
void JitRuntime::look_for_trap() {
  suspect_trap(*shared_.outside);
  if (!entries_.have_new_trap(shared_, host_.can_suspend()) || !timekeeper_) return;
  if (host_.note_trap(modules_[suspected_module_].name) && tree_.folding_warning()) stack_.note_trap_on_folded_paths();
}

void JitRuntime::warn_of_overflow(Profile& profile) const {
  const std::optional<StackGuard::Overflow>& overflow = stack_.overflow();
  if (!overflow && !stack_.may_have_overflowed()) return;
  profile.warnings.push_back(concat(
      overflow ? concat(modules_[functions_[overflow->tag].module].name,
                        " had a stack overflow, or was a few calls from one, ", overflow->depth, " calls deep.")
               : "A call ended in a trap, which may have been a stack overflow.",
      " Code that is rewritten for profiling has larger frames, so it overflows sooner than it would without wasmscope."
      " Sample mode adds less, and Node takes --stack-size."));
}

void JitRuntime::amend(Profile& profile) {
  warn_of_folding(tree_, profile);
  warn_of_overflow(profile);
  if (!ran_uncounted_ || profile.mode != Mode::exact) return;
  const std::string reason = "a module was rewritten for sample mode when it was instantiated, so it has only time";
  deny_instructions(profile, reason);
  profile.warnings.push_back(concat("Calls and instructions are missing: ", reason, "."));
  const auto has_counts = [](const Thread& thread) {
    return std::ranges::any_of(thread.paths, [](const CallPath& path) { return path.self_instructions != 0; });
  };
  if (std::ranges::any_of(profile.threads, has_counts)) return;
  profile.mode = Mode::sample;
  for (Thread& thread : profile.threads) thread.measures.calls = thread.measures.instructions = Origin::absent;
}

}  // namespace wasmscope::jit
