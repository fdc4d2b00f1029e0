#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/random.hpp"
#include "recorder/timing/alarm.hpp"

namespace wasmscope {

/// Reads a cell of a timer that cannot reach our memory, as a worker cannot. Cell 0 is its counter, to which it adds 1
/// a moment before each tick, to give notice, and 1 at the tick.
using ReadTimer = std::uintptr_t (*)(std::uint32_t cell);
/// Sets the position that such a timer logs at each tick, and returns the one before.
using MovePosition = std::uintptr_t (*)(std::uintptr_t position);

/// Follows such a timer by checking its counter, with no clock. A tick that is seen late is charged to the wrong
/// function and frequent checks are slow, so they are frequent only between a notice and its tick.
class TimerWatch {
 public:
  /// Null stops it.
  void follow(ReadTimer read) {
    read_ = read;
    skip();
  }
  bool is_following() const { return read_ != nullptr; }

  /// Forgets the ticks so far.
  void skip() {
    if (read_ != nullptr) seen_ = read_(0);
  }
  /// For a runtime that can afford to ask at every call and return, and so is never late.
  [[gnu::always_inline]] bool has_ticked() const { return read_ != nullptr && read_(0) / 2 != seen_ / 2; }

  /// Whether there was a tick to sample since the last check.
  bool check(Work now) {
    const std::uint32_t before = seen_;
    skip();
    if (seen_ / 2 == before / 2) return false;
    // With its notice missed, as when the system ran something else, a tick may lie many calls back. The next one takes
    // its time, unless one long instruction is what hid the notice.
    const bool is_late = before % 2 == 0 && now < unhurried_ + long_instruction;
    if (is_late && ++passed_over_ <= max_passed_over) return false;
    passed_over_ = 0;
    return true;
  }

  struct Checks {
    Work at_calls;
    Work in_loops;  // a loop cannot carry a tick into another function, so it has no need to hurry
  };
  /// When to check again. `period` is the work between two looks at the clock.
  Checks next_checks(Work now, double period) {
    const double jitter = random_.between(0.5, 1.5);
    const Work unhurried = now + static_cast<Work>(jitter * std::max(period / checks_per_period, stride_on_notice));
    // A check from a loop must not excuse the return that follows it.
    const bool was_in_loop = now >= std::exchange(unhurried_, unhurried);
    if (seen_ % 2 == 0) return {unhurried, unhurried};
    return {now + (was_in_loop ? 1 : static_cast<Work>(jitter * stride_on_notice)), unhurried};
  }

 private:
  static constexpr Work long_instruction = 4096;  // a memory.copy of 256 KB
  static constexpr double stride_on_notice = 400;
  static constexpr double checks_per_period = 16;  // several within the shortest notice
  static constexpr int max_passed_over = 16;

  ReadTimer read_ = nullptr;
  std::uint32_t seen_ = 0;
  int passed_over_ = 0;
  Work unhurried_ = 0;
  Random random_;
};

}  // namespace wasmscope
