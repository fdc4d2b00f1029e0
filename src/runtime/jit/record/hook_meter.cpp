#include "runtime/jit/record/hook_meter.hpp"

#include <algorithm>
#include <utility>

namespace wasmscope::jit {

void HookMeter::begin(Node& call, double now_ms) {
  call.untimed = -1;
  open_ = &call;
  start_ms_ = now_ms;
  owed_before_ms_ = chores_.owed_ms();
  payments_ = chores_.payments();
}

bool HookMeter::end(Node& call, double now_ms) {
  // A coarse clock needs tens of thousands for a mean.
  constexpr double timed_per_stride = 1 << 13, max_stride = 16;
  if (std::exchange(open_, nullptr) != &call) return false;
  if (call.index >= paths_.size()) paths_.resize(call.index + 1);
  Path& path = paths_[call.index];
  const auto mean_ms = [&path] { return std::max(path.timed_ms, 0.0) / std::max(path.timed, 1.0); };
  // A reading in between has left out its own work already.
  double own_ms = mean_ms();
  if (payments_ == chores_.payments()) {
    const double others_ms = chores_.owed_ms() - owed_before_ms_ + chores_.reading_ms();
    own_ms = now_ms - start_ms_ - others_ms;
    path.timed_ms += std::min(own_ms, chores_.usual_part(now_ms - start_ms_));
    ++path.timed;
  }
  call.untimed = static_cast<std::int32_t>(random_.between(0, 2) * std::min(path.timed / timed_per_stride, max_stride));
  chores_.owe(own_ms + 2 * chores_.reading_ms() + std::exchange(path.untimed, call.untimed) * mean_ms());
  return true;
}

}  // namespace wasmscope::jit
