#include "recorder/timing/call_timer.hpp"

#include <algorithm>
#include <utility>

#include "recorder/function_registry.hpp"

namespace wasmscope {
namespace {

constexpr double min_spacing_ms = 0.008;
constexpr double max_spacing_ms = 2;
/// Timing a call costs about five readings, so this holds the cost to an eighth of the time.
constexpr double readings_between_timed_calls = 40;

}  // namespace

CallTimer::Path& CallTimer::path(NodeId node) {
  if (node >= paths_.size()) paths_.resize(tree_.nodes().size());
  return paths_[node];
}

CallTimer::Claim CallTimer::read(CallStack& stack, double elapsed_ms, Outside outside) {
  stack.resolve(tree_);
  const double profilers_ms = costs_.reading_ms + chores_.take_ms();
  stack.run_ms += elapsed_ms - profilers_ms;
  const std::uint32_t depth = stack.note_reading();
  const CallNode& anchor = *stack[depth].node;
  const bool may_be_idle = depth == 0 && outside == Outside::maybe_idle;
  const bool is_pooled = anchor.has_untimed_callees || may_be_idle;

  Path& claimant = path(anchor.id);
  claimant.profilers_ms += profilers_ms;
  const double own_ms = std::min(claimant.profilers_ms, elapsed_ms);
  claimant.profilers_ms -= own_ms;
  if (own_ms == elapsed_ms) return {.depth = depth};
  // The moments just before and after an outermost call count for it.
  const bool is_outermost = depth == 0 && outside == Outside::nothing;
  if (!is_pooled) return {is_outermost ? stack.latest_outermost(tree_).id : anchor.id, elapsed_ms - own_ms, depth};
  may_have_idled_ |= may_be_idle;
  if (elapsed_ms >= CallTiming::stall_ms) {
    claimant.stalled_ms += elapsed_ms;
    time_next_calls();
  }
  return {tree_.leaf(anchor, unattributed_time).id, elapsed_ms - own_ms, depth};
}

/// An untimed import or builtin may have been slow. Timing the next calls catches one that does it again.
void CallTimer::time_next_calls() {
  for (const NodeId node : std::exchange(recent_, {})) {
    if (node == 0) continue;
    paths_[node].timing.note_cancelled();
    *paths_[node].untimed = std::min(*paths_[node].untimed, 0);
  }
}

void CallTimer::begin(CallStack& stack, std::int32_t* untimed, LeastCycles cycles) {
  stack.note_reading();
  stack.top().notes |= untimed != nullptr ? StackFrame::timed : StackFrame::timed_out_of_turn;
  if (untimed == nullptr) return;
  Path& called = path(stack.resolve(tree_).id);
  // An exception ended the last one unseen.
  if (std::exchange(called.is_open, true)) stack[stack.depth() - 1].node->has_untimed_callees = true;
  called.untimed = untimed;
  called.cycles = cycles;
}

double CallTimer::end(CallStack& stack, double now_ms) {
  StackFrame& call = stack.top();
  const double duration_ms = stack.run_ms - call.since_ms;
  Path& called = path(call.node->id);
  const bool is_in_turn = call.has(StackFrame::timed);
  call.notes &= ~(StackFrame::timed | StackFrame::timed_out_of_turn);
  if (!is_in_turn) {
    called.timing.note_extra(duration_ms);
    return duration_ms;
  }
  limit_cost(now_ms);
  called.is_open = false;
  *called.untimed = called.timing.note(duration_ms, spacing_ms_, costs_.reading_ms, random_);
  if (*called.untimed == 0) return duration_ms;
  stack[stack.depth() - 1].node->has_untimed_callees = true;
  recent_[timed_calls_ % recent_.size()] = call.node->id;
  return duration_ms;
}

void CallTimer::report(Warnings& warnings) const {
  constexpr double worth_telling_ms = 10;
  if (!may_have_idled_ || paths_[0].stalled_ms < worth_telling_ms) return;
  warnings.add(concat(static_cast<std::uint64_t>(paths_[0].stalled_ms),
                      " ms are left out. They passed among quick calls, either in "
                      "JavaScript or in an import that is usually quick, and only a timer can tell which."));
}

void CallTimer::limit_cost(double now_ms) {
  constexpr std::uint32_t batch = 128;
  if (timed_calls_++ % batch != 0) return;
  const double elapsed_ms = now_ms - std::exchange(counted_from_ms_, now_ms);
  const bool is_too_often = elapsed_ms < batch * readings_between_timed_calls * costs_.reading_ms;
  spacing_ms_ = std::clamp(spacing_ms_ * (is_too_often ? 1.2 : 0.9), min_spacing_ms, max_spacing_ms);
}

}  // namespace wasmscope
