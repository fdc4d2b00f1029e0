#include "capi/overhead_tally.hpp"

#include <cmath>

#include "recorder/script_lines.hpp"

namespace wasmscope {

void OverheadTally::set_unit(FunctionId function, Kind kind, double ns) {
  if (function >= units_ms_.size()) units_ms_.resize(function + 1);
  units_ms_[function][kind] = ns > 0 && std::isfinite(ns) ? ns / 1e6 : 0;
}

std::uint32_t OverheadTally::place_of(NodeId path, std::uint32_t at_line) {
  const auto& known = places_.pairs();
  if (known.empty() || known[latest_place_].first != path || known[latest_place_].second != at_line) {
    latest_place_ = places_(path, at_line);
    if (latest_place_ == counts_.size()) counts_.emplace_back();
  }
  return latest_place_;
}

void OverheadTally::count(NodeId path, std::uint32_t at_line, Kind kind, double times) {
  const std::uint32_t place = place_of(path, at_line);
  counts_[place][kind] += times;
}

void OverheadTally::count_hidden_call(NodeId path, std::uint32_t at_line, FunctionId callee) {
  const std::uint32_t index = hidden_(place_of(path, at_line), callee);
  if (index == hidden_calls_.size()) hidden_calls_.push_back(0);
  ++hidden_calls_[index];
}

void OverheadTally::forget_counts() {
  places_ = hidden_ = {};
  counts_.clear();
  hidden_calls_.clear();
}

std::vector<double> OverheadTally::costs_ms(const CallTree& tree) const {
  std::vector<double> costs(counts_.size());
  for (std::uint32_t place = 0; place < costs.size(); ++place) {
    const FunctionId function = tree.nodes()[places_.pairs()[place].first].function();
    for (std::size_t kind = 0; kind < call; ++kind) costs[place] += counts_[place][kind] * unit_ms(function, kind);
  }
  for (std::uint32_t index = 0; index < hidden_calls_.size(); ++index) {
    const auto [place, callee] = hidden_.pairs()[index];
    costs[place] += hidden_calls_[index] * unit_ms(callee, call);
  }
  return costs;
}

std::vector<Overhead> OverheadTally::by_path(const CallTree& tree) const {
  if (units_ms_.empty()) return {};
  std::vector<Overhead> all(tree.nodes().size());
  for (const CallNode& node : tree.nodes()) {
    all[node.id] = {unit_ms(node.function(), call) * static_cast<double>(node.calls),
                    unit_ms(node.function(), polled_step) * static_cast<double>(node.polled_steps)};
  }
  const std::vector<double> costs = costs_ms(tree);
  for (std::uint32_t place = 0; place < costs.size(); ++place)
    all[places_.pairs()[place].first].steps_ms += costs[place];
  return all;
}

void OverheadTally::tell_lines(const Hooks& hooks) const {
  if (counts_.empty()) return;
  const std::vector<double> costs = costs_ms(hooks.tree());
  for (std::uint32_t place = 0; place < costs.size(); ++place) {
    const auto [path, at_line] = places_.pairs()[place];
    if (at_line != 0) hooks.script_lines().add_overhead(hooks.path(path).function(), at_line, costs[place]);
  }
}

}  // namespace wasmscope
