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
  explicit ChoreMeter(Clock::Costs costs) : reading_ms_(costs.reading_ms), cycle_ms_(costs.cycle_ms) {}

  /// A chore begins. If it is to be timed, note() must follow.
  bool is_timed() {
    owe_cycles(reaching_cycles);
    if (untimed_ == 0) return true;
    --untimed_;
    owed_ms_ += mean_ms_;
    return false;
  }

  /// `elapsed_ms` lay between two readings of the clock, and so holds the cost of one.
  void note(double elapsed_ms) {
    constexpr double timed_per_stride = 1 << 15, max_stride = 64;
    owed_ms_ += elapsed_ms + reading_ms_;
    timed_ms_ += usual_part(elapsed_ms);
    mean_ms_ = std::max(timed_ms_ / ++timed_ - reading_ms_, 0.0);
    untimed_ = static_cast<std::uint32_t>(random_.between(0, 2) * std::min(timed_ / timed_per_stride, max_stride));
  }

  /// What may go into a mean. A chore that takes microseconds, or more than one step of a coarse clock, has met the
  /// compiler or grown a table, and stands for no others.
  double usual_part(double elapsed_ms) {
    constexpr double longest_usual_ms = 0.002;
    if (elapsed_ms > 0) step_ms_ = std::min(step_ms_, elapsed_ms);
    return std::min(elapsed_ms, std::max(1.5 * step_ms_, longest_usual_ms));
  }

  /// For chores that are timed or counted elsewhere.
  void owe(double duration_ms) { owed_ms_ += duration_ms; }
  void owe_cycles(double cycles) { owed_ms_ += cycles * cycle_ms_; }

  /// Their time since this was last asked.
  double take_ms() {
    ++payments_;
    return std::exchange(owed_ms_, 0);
  }
  double owed_ms() const { return owed_ms_; }
  std::uint64_t payments() const { return payments_; }
  double reading_ms() const { return reading_ms_; }

 private:
  /// The least that it costs a guest to get to a chore and back, which the clock cannot bracket.
  static constexpr double reaching_cycles = 70;

  double reading_ms_;
  double cycle_ms_;
  double step_ms_ = CallTiming::stall_ms;  // the least that the clock has been seen to move
  std::uint64_t payments_ = 0;
  double timed_ = 0;
  double timed_ms_ = 0;
  double mean_ms_ = 0;
  double owed_ms_ = 0;
  std::uint32_t untimed_ = 0;
  Random random_;
};

}  // namespace wasmscope
