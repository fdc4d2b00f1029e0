// The Tracker's part for an interpreter that is itself profiled: see ScriptHost.
#include "capi/tracker.hpp"

namespace wasmscope {

/// The calls that are under way begin again on the other side, uncounted.
void Tracker::change_sides(ScriptHost* next) {
  rest();
  if (!is_hosted()) hooks_.leave(0, 0);
  host_ = next;
  ++profile_;
  if (!is_hosted()) seed_frames();
}

void Tracker::host_ends(ScriptHost& host) {
  if (host_ != &host) return;
  if (state_ != State::off) change_sides(nullptr);
  host_ = nullptr;
}

ScriptHost::Call Tracker::enter_host(wasmscope_function function, ScriptHost::Call caller, bool seeded) {
  const Function& known = functions_[function];
  return function != 0 && known.is_listed ? host().enter_script(caller, known.id, seeded) : caller;
}

void Tracker::leave_host(std::uint32_t kept, bool has_returned) {
  for (; depth() > kept; --top_) {
    const ScriptHost::Call call = hosted_call(depth()), caller = hosted_call(depth() - 1);
    if (call != caller) host().leave_script(call, caller, has_returned);
  }
  if (top_ == 0) rest();
}

void Tracker::switch_host() {
  was_hosted_ = true;
  if (std::exchange(stack().profile, profile_) != profile_) {
    for (std::uint32_t level = 1; level <= depth(); ++level) {
      frames_[level].below = enter_host(frames_[level].function, hosted_call(level - 1), true);
      if (line_at(level) != 0 && hosted_call(level) != hosted_call(level - 1)) host().set_script_line(line_at(level));
    }
  }
  if (wants_lines_) restore_hosted_lines();
  host().switch_script(hosted_call(depth()));
}

/// A host keeps one line for each path, and coroutines that begin alike share paths.
void Tracker::restore_hosted_lines() {
  std::uint32_t level = 1;
  while (level <= depth() && hosted_call(level) == 0) ++level;
  if (level > depth()) return;
  const ScriptHost::Call outermost = hosted_call(level);
  if (outermost >= latest_stacks_.size()) latest_stacks_.resize(outermost + 1);
  if (std::exchange(latest_stacks_[outermost], current()) == current()) return;
  for (; level <= depth(); ++level) {
    if (line_at(level) == 0 || hosted_call(level) == hosted_call(level - 1)) continue;
    host().switch_script(hosted_call(level));
    host().set_script_line(line_at(level));
  }
}

/// The host needs these only from an interpreter that it has not rewritten, and that runs inside one of its imports.
std::uint32_t Tracker::poll_host() {
  constexpr Work steps_between_polls = 20'000;
  const bool is_due = steps_ >= host_poll_due_;
  if (is_due) host_poll_due_ = steps_ + steps_between_polls;
  host().poll_script(is_due);
  return static_cast<std::uint32_t>(host_poll_due_ - steps_);
}

bool Tracker::begin_own_work() {
  ScriptHost* const jit = recorder_.script_host;
  const bool is_its_callback = jit != nullptr && jit->is_calling_directly();
  if (!is_its_callback && is_on_the_clock()) {
    own_work_.emplace(hooks_);
  } else if (jit != nullptr && state_ != State::off) {
    jit->begin_own_work();
  }
  return is_its_callback;
}

void Tracker::end_own_work() {
  if (own_work_) return own_work_.reset();
  if (recorder_.script_host != nullptr) recorder_.script_host->end_own_work();
}

}  // namespace wasmscope
