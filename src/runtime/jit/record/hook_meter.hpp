#pragma once

#include <cstdint>
#include <vector>

#include "base/random.hpp"
#include "recorder/timing/chore_meter.hpp"
#include "runtime/jit/abi.hpp"

namespace wasmscope::jit {

/// With no timer, finds the time of the guest's functions that only lead to a script's hooks, and makes it nobody's.
/// It times some calls of each, and the others get the mean.
class HookMeter {
 public:
  explicit HookMeter(ChoreMeter& chores) : chores_(chores) {}

  /// Of an outermost such call, whose turn it is.
  void begin(Node& call, double now_ms);
  /// Returns whether it was timing this call.
  bool end(Node& call, double now_ms);

 private:
  struct Path {
    double timed = 0;
    double timed_ms = 0;
    std::int32_t untimed = 0;  // since the last timed one
  };

  ChoreMeter& chores_;
  std::vector<Path> paths_;  // by Node
  const Node* open_ = nullptr;
  double start_ms_ = 0;
  double owed_before_ms_ = 0;
  std::uint64_t payments_ = 0;
  Random random_;
};

}  // namespace wasmscope::jit
