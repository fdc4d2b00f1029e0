#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/interner.hpp"
#include "recorder/hooks.hpp"

namespace wasmscope {

/// What being hooked has cost an interpreter: how often each thing was done where, times what it says that one costs.
class OverheadTally {
 public:
  /// The call tree counts the last two.
  enum Kind : std::uint8_t { line, block, memory_step, call, polled_step };

  void set_unit(FunctionId function, Kind kind, double ns);
  /// `at_line` may be 0.
  void count(NodeId path, std::uint32_t at_line, Kind kind, double times);
  /// A call that has no path of its own, so its cost is in that of its caller.
  void count_hidden_call(NodeId path, std::uint32_t at_line, FunctionId callee);
  /// The units outlast a profile.
  void forget_counts();

  /// Empty if no unit is known.
  std::vector<Overhead> by_path(const CallTree& tree) const;
  void tell_lines(const Hooks& hooks) const;

 private:
  std::uint32_t place_of(NodeId path, std::uint32_t at_line);
  double unit_ms(FunctionId function, std::size_t kind) const {
    return function < units_ms_.size() ? units_ms_[function][kind] : 0;
  }
  /// By place.
  std::vector<double> costs_ms(const CallTree& tree) const;

  std::vector<std::array<double, polled_step + 1>> units_ms_;  // by FunctionId
  PairInterner places_;                                        // a NodeId and a line
  std::vector<std::array<double, call>> counts_;               // by those
  PairInterner hidden_;                                        // one of those, and a callee
  std::vector<double> hidden_calls_;                           // by those
  std::uint32_t latest_place_ = 0;
};

}  // namespace wasmscope
