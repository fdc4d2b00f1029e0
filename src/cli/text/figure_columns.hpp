#pragma once

#include <string>
#include <vector>

#include "profile/figures.hpp"

// What the tables of figures share.

namespace wasmscope::cli {

/// For each function: its short name, and what tells it from others.
std::vector<std::string> function_labels(const Profile& profile);

/// Totals add up only if neither holds the other.
void add_figures(Figures& sum, const Figures& more);

/// With more decimals where `whole_ms` is short.
std::string spell_ms(double ms, double whole_ms);

/// With ">=" if it is only a lower bound.
std::string spell_total_ms(const Figures& figures, double whole_ms);
std::string spell_total_instructions(const FunctionInfo& function, const Figures& figures);

/// 0 of nothing.
double percent_of(double part, double whole);

/// As in ", summed over 3 threads". Empty if at most one thread ran anything.
std::string thread_sum_remark(const Profile& profile);

}  // namespace wasmscope::cli
