#include "capi/overhead_tally.hpp"

#include <cmath>

#include "recorder/script_lines.hpp"

namespace wasmscope {

void OverheadTally::set_unit(FunctionId function, Kind kind, double ns) {
  if (function >= units_ms_.size()) units_ms_.resize(function + 1);
  units_ms_[function][kind] = ns > 0 && std::isfinite(ns) ? ns / 1e6 : 0;
}

void OverheadTally::count(NodeId path, std::uint32_t at_line, Kind kind, double times) {
  const auto& known = places_.pairs();
  if (known.empty() || known[latest_place_].first != path || known[latest_place_].second != at_line) {
    latest_place_ = places_(path, at_line);
    if (latest_place_ == counts_.size()) counts_.emplace_back();
  }
  counts_[latest_place_][kind] += times;
}

void OverheadTally::forget_counts() {
  places_ = {};
  counts_.clear();
}

double OverheadTally::cost_ms(std::uint32_t place, FunctionId function) const {
  double sum_ms = 0;
  for (std::size_t kind = 0; kind < call && function < units_ms_.size(); ++kind) {
    sum_ms += counts_[place][kind] * units_ms_[function][kind];
  }
  return sum_ms;
}

std::vector<Overhead> OverheadTally::by_path(const CallTree& tree) const {
  if (units_ms_.empty()) return {};
  std::vector<Overhead> all(tree.nodes().size());
  for (const CallNode& node : tree.nodes()) {
    if (node.function() >= units_ms_.size()) continue;
    const auto& unit_ms = units_ms_[node.function()];
    all[node.id] = {unit_ms[call] * static_cast<double>(node.calls),
                    unit_ms[polled_step] * static_cast<double>(node.polled_steps)};
  }
  for (std::uint32_t place = 0; place < counts_.size(); ++place) {
    const NodeId path = places_.pairs()[place].first;
    all[path].steps_ms += cost_ms(place, tree.nodes()[path].function());
  }
  return all;
}

void OverheadTally::tell_lines(const Hooks& hooks) const {
  for (std::uint32_t place = 0; place < counts_.size(); ++place) {
    const auto [path, at_line] = places_.pairs()[place];
    const FunctionId function = hooks.path(path).function();
    if (at_line != 0) hooks.script_lines().add_overhead(function, at_line, cost_ms(place, function));
  }
}

}  // namespace wasmscope
