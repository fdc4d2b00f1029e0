// The part of JitRuntime that is a ScriptHost.

#include <limits>

#include "base/error.hpp"
#include "recorder/capabilities.hpp"
#include "recorder/function_registry.hpp"
#include "runtime/jit/record/jit_runtime.hpp"

namespace wasmscope::jit {

bool JitRuntime::is_calling_directly() const { return shared_.handoff != &shared_.no_caller; }

bool JitRuntime::is_calling() const {
  return is_calling_directly() || shared_.outside->depth != 0 || shared_.outside->is_entered != 0;
}

/// Gives the time so far to the script call that has been running, and returns where the guest has called from.
Node& JitRuntime::reach_hook() {
  if (!scripts_.is_active()) {
    scripts_.activate();
    if (hooks_.times_calls()) {
      recorder_.warn(
          concat("With no timer, one stack overstates the time of a script's tiny calls, and with `memory` that of its "
                 "allocations. Serve the page with the header ",
                 isolation_header, ", or profile the script alone."));
    }
    // The profile's tree has at most a node for each of ours, which are bounded.
    hooks_.raise_path_limit(6 * tree_.limits().whole);
  }
  Node& site = is_calling_directly() ? *shared_.handoff->caller : *shared_.outside;
  if (stack_.has_room(site) && is_calling()) {
    end_stay(site);
    timekeeper_->take_ticks();
  }
  return site;
}

void JitRuntime::hide_dispatch() {
  if (!scripts_.has_newly_hidden()) return;
  for (const Tag tag : scripts_.take_newly_hidden()) hooks_.hide_around_scripts(functions_[tag].id);
  timekeeper_->show_anew();
}

Tag JitRuntime::add_tag(FunctionId function, ScriptPaths::Role role) {
  const Tag tag = next_tag();
  functions_.push_back({.id = function, .shape = {.has_frame = true, .is_counted = true}, .has_run = true});
  tree_.add_function(0);
  scripts_.set_role(tag, role);
  return tag;
}

ScriptHost::Call JitRuntime::enter_script(Call caller, FunctionId function, bool is_seeded) {
  Node& site = reach_hook();
  if (function >= script_tags_.size()) script_tags_.resize(recorder_.function_count());
  Tag& tag = script_tags_[function];
  if (tag == 0) tag = add_tag(function, ScriptPaths::Role::script);
  Node& parent = scripts_.parent_for_script(site, *tree_.nodes()[caller], is_seeded);
  Node& call = tree_.script_child(parent, tag);
  // The import may have called back before there was a script call to put that under.
  if (scripts_.may_redirect(site) && site.entry_slot.callee != &tree_.root()) {
    site.entry_slot.callee = &tree_.root();
    shared_.routine_entries.fill(&tree_.root());
  }
  const bool has_room = stack_.has_room(site);
  if (!is_seeded && has_room && call.parent == &parent) timekeeper_->begin_traced_call(call);
  scripts_.set_running(call);
  scripts_.note_entered(call, site, is_seeded);
  if (!is_seeded) {
    ++call.calls;
    if (!timekeeper_->has_timer() && --call.untimed < 0) begin_timing(call);
  }
  hide_dispatch();
  return call.index;
}

void JitRuntime::leave_script(Call call, Call caller, bool has_returned) {
  Node& site = reach_hook();
  Node& left = *tree_.nodes()[call];
  if (has_returned) scripts_.note_returning(site);
  if (left.untimed < 0) timekeeper_->end_timed_call(left);
  scripts_.set_running(*tree_.nodes()[caller]);
  if ((recorder_.flags(functions_[left.tag].id) & instrument::traced) != 0) timekeeper_->end_traced_calls(*left.parent);
  hide_dispatch();
}

void JitRuntime::switch_script(Call running) {
  Node& site = reach_hook();
  Node& call = *tree_.nodes()[running];
  scripts_.note_below_hook(site);
  if (&call != &scripts_.running() && !timekeeper_->has_timer() && is_calling()) timekeeper_->poll(site);
  scripts_.set_running(call);
  timekeeper_->note_switch();
}

void JitRuntime::poll_script(bool is_due) {
  Node& site = reach_hook();
  scripts_.note_hook(site, true);
  hide_dispatch();
  if (is_due && stack_.has_room(site)) timekeeper_->poll(site);
}

void JitRuntime::set_script_line(std::uint32_t line) {
  poll_script(!timekeeper_->has_timer());
  scripts_.set_line(line);
}

/// A hook that is called from another instance would keep the position of that one's caller. Returns that.
std::uintptr_t JitRuntime::move_position(std::uintptr_t position) {
  const MovePosition move = hooks_.options()->move_position;
  return move != nullptr ? move(position) : 0;
}

void JitRuntime::begin_block() {
  block_.position = move_position(std::to_underlying(Position::calling));
  block_.site = &reach_hook();
  block_.chore.emplace(hooks_);
  scripts_.note_hook(*block_.site, false);
  hide_dispatch();
}

void JitRuntime::end_block() {
  block_.chore.reset();
  move_position(block_.position);
}

void JitRuntime::allow_for_steps(std::uint32_t steps) {
  constexpr double most_step_ms = 2e-6;  // with the probes of the call, and on a slow machine
  constexpr double step_cycles = 2;      // about half of Pyodide's, so that a cycle measured too long erases nothing
  if (hooks_.times_calls()) hooks_.chores().owe_cycles(steps * step_cycles);
  timekeeper_->allow_for_callbacks(steps * most_step_ms);
}

NodeId JitRuntime::script_path(FunctionId function) {
  return timekeeper_->path_for_script_bytes(scripts_.running().depth != 0 ? scripts_.running() : *block_.site,
                                            function);
}

/// To rewritten code it looks like an import that calls back.
void JitRuntime::begin_own_work() {
  if (is_calling_directly()) move_position(std::to_underlying(Position::calling));  // until that caller goes on
  Node& site = reach_hook();
  if (own_work_tag_ == 0) own_work_tag_ = add_tag(excluded_functions, ScriptPaths::Role::own);
  Node& own = tree_.exact_child(scripts_.stand_in(site), own_work_tag_);
  own.untimed_returns = std::numeric_limits<std::int32_t>::max();
  outside_own_work_.push_back(std::exchange(shared_.outside, &own));
  shared_.handoff = &shared_.no_caller;
}

void JitRuntime::end_own_work() {
  if (outside_own_work_.empty()) return;
  shared_.outside = outside_own_work_.back();
  outside_own_work_.pop_back();
}

}  // namespace wasmscope::jit
