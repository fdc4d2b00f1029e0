#pragma once

#include "profiler/alarm.hpp"
#include "profiler/random.hpp"

namespace wasmscope {

/// Decides how much work may pass before the next look at the clock.
class WorkBudget {
 public:
  /// Often enough for a runtime to yield and cancel promptly.
  static constexpr double default_period_ms = 0.2;

  /// Starts again from a small budget, so that even a short run is polled several times.
  void restart(double period_ms);
  /// The time since the last poll was not the guest's.
  void resume(Work now, double now_ms);
  /// Learns the guest's speed, and returns the work that should take about one period, jittered.
  Work next(Work now, double now_ms);

 private:
  static constexpr double min_budget = 32;
  static constexpr double max_budget = 1 << 21;  // reached only when the clock hardly moves

  double period_ms_ = default_period_ms;
  double budget_ = min_budget;
  double recent_work_ = 0;
  double recent_ms_ = 0;
  Work last_work_ = 0;
  double last_ms_ = 0;
  Random random_;
};

}  // namespace wasmscope
