#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "profile/warnings.hpp"
#include "recorder/call_stack.hpp"
#include "recorder/timing/call_timing.hpp"
#include "recorder/timing/chore_meter.hpp"
#include "recorder/timing/clock.hpp"

namespace wasmscope {

/// What a runtime's work costs at the least, in processor cycles.
struct LeastCycles {
  double per_instruction = 0;
  double per_call = 0;  // of the profiler's own
};

/// Measures time where there is no timer, by the clock alone.
///
/// The time between two readings belongs to the deepest call that was alive at both. If that one has callees that went
/// untimed, the time waits in its pool, the path `(unattributed time)` below it. share_out() later moves from each pool
/// what the untimed calls are known to have taken, and leaves the rest.
class CallTimer {
 public:
  CallTimer(CallTree& tree, Clock::Costs costs) : tree_(tree), costs_(costs), chores_(costs) {}

  /// What an empty stack stands for.
  enum class Outside : std::uint8_t { nothing, excluded_functions, maybe_idle };
  struct Claim {
    std::optional<NodeId> path;
    double duration_ms = 0;   // less than the time that passed, by the profiler's own
    std::uint32_t depth = 0;  // of the call that was alive throughout
  };
  /// The clock was read, after `stack` had run for `elapsed_ms`.
  Claim read(CallStack& stack, double elapsed_ms, Outside outside);

  /// The top call of the stack is timed from the latest reading, or until it. `untimed` counts down the path's calls
  /// until the next that is timed, and must last as long as the profile. Null says that the call is out of turn.
  void begin(CallStack& stack, std::int32_t* untimed, LeastCycles cycles);
  /// Returns the call's duration.
  double end(CallStack& stack, double now_ms);
  /// For a call that has readings at both its edges anyway.
  void note_measured(NodeId node) { path(node).timing.note_extra(0); }
  /// The next reading leaves their time out.
  ChoreMeter& chores() { return chores_; }

  /// Empties the pools into the paths that are known to own their time. The samples' paths are NodeIds, and the tree
  /// has all its counts. The result is in no order.
  std::vector<Sample> share_out(const std::vector<Sample>& samples);
  /// For a program with imports: warns of long stretches that were left out as idle, but may have been in one.
  void report(Warnings& warnings) const;

 private:
  friend class Apportionment;

  struct Path {
    CallTiming timing;
    std::int32_t* untimed = nullptr;
    LeastCycles cycles;
    double profilers_ms = 0;  // not yet taken out of its time
    double stalled_ms = 0;    // in its pool
    bool is_open = false;
  };

  Path& path(NodeId node);
  void time_next_calls();
  void limit_cost(double now_ms);

  CallTree& tree_;
  const Clock::Costs costs_;
  ChoreMeter chores_;
  std::vector<Path> paths_;
  std::array<NodeId, 64> recent_{};  // a ring of the paths that were timed last
  bool may_have_idled_ = false;
  double spacing_ms_ = 0;
  std::uint32_t timed_calls_ = 0;
  double counted_from_ms_ = 0;
  Random random_;
};

}  // namespace wasmscope
