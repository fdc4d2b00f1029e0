// The Tracker's hooks for source lines.
#include "capi/tracker.hpp"

namespace wasmscope {

void Tracker::reach_line(std::uint32_t line) {
  if (!wants_lines() || depth() == 0) return;
  if (stack().lines.size() <= depth()) stack().lines.resize(stack().frames.size());
  stack().lines[depth()] = line;
  if (state_ == State::off) return;
  if (state_ != State::running) run();
  if (!std::exchange(has_offered_lines_, true)) hooks_.offer(Feature::lines);
  if (state_ == State::hosted) {
    if (hosted_call(depth()) != hosted_call(depth() - 1)) host().set_script_line(line);
    return;
  }
  // The time so far is the last line's.
  if (hooks_.times_calls()) hooks_.read_clock();
  steps_ += steps_per_hook;
  if (is_poll_due(steps_)) poll_slowly();
  const Hooks::Token token = frames_[depth()].below;
  if (token == hooks_.depth()) return;  // the function is filtered out
  hooks_.set_line(token, line);
  tally_.count(hooks_.current_node().id, line, OverheadTally::line, 1);
}

std::uint32_t Tracker::line_at(std::uint32_t depth) {
  return wants_lines_ && depth < stack().lines.size() && !function_at(depth).is_builtin ? stack().lines[depth] : 0;
}

}  // namespace wasmscope
