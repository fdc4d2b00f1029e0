#include "recorder/heap_track.hpp"

#include <algorithm>
#include <utility>

namespace wasmscope {

void HeapTrack::add(double now_ms, std::uint64_t highest, std::uint64_t live) {
  if (!samples_.empty() && now_ms < samples_.back().time_ms + period_ms_) {
    samples_.back().live_bytes = std::max(samples_.back().live_bytes, highest);
  } else {
    if (!samples_.empty() && now_ms >= samples_.back().time_ms + 2 * period_ms_) end_period();
    samples_.push_back({now_ms, highest});
  }
  live_ = live;
}

/// No change follows for a while, so what is left must show.
void HeapTrack::end_period() {
  if (samples_.back().live_bytes != live_) samples_.push_back({samples_.back().time_ms + period_ms_, live_});
}

void HeapTrack::thin() {
  const std::uint64_t live = live_;
  period_ms_ *= 2;
  for (const HeapSample& sample : std::exchange(samples_, {}))
    add(sample.time_ms, sample.live_bytes, sample.live_bytes);
  live_ = live;
}

std::vector<HeapSample> HeapTrack::finish(double start_ms, double end_ms) && {
  if (!samples_.empty()) end_period();
  std::vector<HeapSample> changes;
  for (const auto& [time_ms, bytes] : samples_) {
    if (bytes != (changes.empty() ? 0 : changes.back().live_bytes))
      changes.push_back({std::min(time_ms, end_ms) - start_ms, bytes});
  }
  return changes;
}

}  // namespace wasmscope
