#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/random.hpp"
#include "recorder/timing/call_timing.hpp"
#include "recorder/timing/clock.hpp"

namespace wasmscope {

/// With no timer, finds the time of a runtime's chores: see Chore. It times the first ones, and then ever fewer. The
/// others get the mean, which a coarse clock resolves only after tens of thousands.
class ChoreMeter {
 public:
  explicit ChoreMeter(Clock::Costs costs)
      : reading_ms_(costs.reading_ms), reaching_ms_(reaching_cycles * costs.cycle_ms) {}

  /// A chore begins. If it is to be timed, note() must follow.
  bool is_timed() {
    owed_ms_ += reaching_ms_;
    if (untimed_ == 0) return true;
    --untimed_;
    owed_ms_ += mean_ms_;
    return false;
  }

  /// `elapsed_ms` lay between two readings of the clock, and so holds the cost of one.
  void note(double elapsed_ms) {
    constexpr double timed_per_stride = 1 << 15, max_stride = 64;
    owed_ms_ += elapsed_ms + reading_ms_;
    timed_ms_ += std::min(elapsed_ms, CallTiming::stall_ms);
    mean_ms_ = std::max(timed_ms_ / ++timed_ - reading_ms_, 0.0);
    untimed_ = static_cast<std::uint32_t>(random_.between(0, 2) * std::min(timed_ / timed_per_stride, max_stride));
  }

  /// Their time since this was last asked.
  double take_ms() { return std::exchange(owed_ms_, 0); }

 private:
  /// The least that it costs a guest to get to a chore and back, which the clock cannot bracket.
  static constexpr double reaching_cycles = 70;

  double reading_ms_;
  double reaching_ms_;
  double timed_ = 0;
  double timed_ms_ = 0;
  double mean_ms_ = 0;
  double owed_ms_ = 0;
  std::uint32_t untimed_ = 0;
  Random random_;
};

}  // namespace wasmscope
