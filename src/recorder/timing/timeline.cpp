#include "recorder/timing/timeline.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/ordering.hpp"

namespace wasmscope {

void Timeline::add(NodeId node, double start_ms, double duration_ms) {
  samples_.push_back({start_ms, duration_ms, node});
  ++taken_;
  if (observer_) observer_(samples_.back());
  if (samples_.size() > thin_at_) thin();
}

void Timeline::thin() {
  std::vector<bool> has_time(std::ranges::max(samples_, {}, &Sample::path).path + 1);
  for (const Sample& sample : samples_) has_time[sample.path] = true;
  const auto paths = static_cast<std::size_t>(std::count(has_time.begin(), has_time.end(), true));

  // Each path needs a sample, so with very many paths the goal has to give.
  const std::size_t goal = std::max(max_samples * 2 / 3, paths + paths / 8);
  merge_short_samples(has_time.size());
  while (samples_.size() > goal) {
    merge_up_to_ms_ *= 2;
    merge_short_samples(has_time.size());
  }
  thin_at_ = goal * 3 / 2 + 1;
}

void Timeline::merge_short_samples(std::size_t node_count) {
  constexpr std::size_t none = -1;
  std::vector<std::size_t> latest_of(node_count, none);
  std::size_t kept = 0;
  for (const Sample sample : samples_) {
    std::size_t& latest = latest_of[sample.path];
    if (latest == none || samples_[latest].duration_ms + sample.duration_ms > merge_up_to_ms_) {
      latest = kept;
      samples_[kept++] = sample;
      continue;
    }
    // Standing at either one's place, by weight, moves no time earlier or later on average.
    Sample& merged = samples_[latest];
    merged.duration_ms += sample.duration_ms;
    if (random_.picks(sample.duration_ms, merged.duration_ms)) merged.start_ms = sample.start_ms;
    ++merged_;
  }
  samples_.resize(kept);
}

std::vector<Sample> Timeline::finish(double start_ms, double end_ms) {
  if (samples_.size() > max_samples) thin();
  sort_by(samples_, &Sample::start_ms);
  // Merged samples have outgrown their places. The first pass makes room before the end, the second after the start.
  double limit_ms = end_ms - start_ms;
  for (Sample& sample : std::views::reverse(samples_)) {
    sample.start_ms -= start_ms;
    if (merged_ != 0) limit_ms = sample.start_ms = std::min(sample.start_ms, limit_ms - sample.duration_ms);
  }
  limit_ms = 0;
  for (Sample& sample : samples_) {
    sample.start_ms = std::max(sample.start_ms, limit_ms);
    limit_ms = sample.start_ms + sample.duration_ms;
  }
  return std::move(samples_);
}

void Timeline::report(Warnings& warnings) const {
  if (merged_ == 0) return;
  warnings.add(concat("The recording was long, so its ", taken_, " samples were thinned to ", taken_ - merged_,
                      ". Each call path keeps its total time, but its place on the timeline is approximate."));
}

}  // namespace wasmscope
