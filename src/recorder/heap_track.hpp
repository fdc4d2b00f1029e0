#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "profile/profile.hpp"

namespace wasmscope {

/// Live bytes over time. A change begins a period, whose sample has the most that was live in it.
class HeapTrack {
 public:
  static constexpr std::size_t max_samples = 20'000;

  explicit HeapTrack(double period_ms) : period_ms_(period_ms) {}

  /// Since the last call the heap has been as large as `highest`, and is now `live`.
  void note(double now_ms, std::uint64_t highest, std::uint64_t live) {
    if (highest == live_ && live == live_) return;
    add(now_ms, highest, live);
    while (samples_.size() >= max_samples) thin();
  }
  /// Timed from `start_ms`.
  std::vector<HeapSample> finish(double start_ms, double end_ms) &&;

 private:
  void add(double now_ms, std::uint64_t highest, std::uint64_t live);
  void end_period();
  void thin();

  std::vector<HeapSample> samples_;
  double period_ms_;
  std::uint64_t live_ = 0;
};

}  // namespace wasmscope
