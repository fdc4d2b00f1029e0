#include "cli/text/figure_columns.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "profile/short_names.hpp"

namespace wasmscope::cli {

std::vector<std::string> function_labels(const Profile& profile) {
  std::map<std::string_view, std::size_t> namesakes;
  for (const FunctionInfo& function : profile.functions) ++namesakes[function.name];
  std::vector<std::string> labels = short_names(profile.functions);
  for (std::size_t id = 0; id < labels.size(); ++id) {
    const FunctionInfo& function = profile.functions[id];
    std::string& label = labels[id];
    if (namesakes[function.name] > 1 && function.index)
      label += concat(" (", function.module, " #", *function.index, ")");
    if (function.kind == FunctionKind::script && !function.file.empty()) {
      label += concat(" (", function.file, function.line ? concat(':', *function.line) : "", ")");
    }
    if (function.kind == FunctionKind::javascript) {
      label += function.line ? concat(" (", function.module, ':', *function.line, ")") : " (JavaScript)";
    }
    if (function.kind == FunctionKind::builtin && !label.starts_with('(')) label += " (builtin)";
    if (function.kind == FunctionKind::import) label += " (import)";
    if (function.is_inlined() && !is_unplaced_code(function)) label += " (inlined)";
  }
  return labels;
}

void add_figures(Figures& sum, const Figures& more) {
  sum.calls += more.calls;
  sum.self_instructions += more.self_instructions;
  sum.total_instructions += more.total_instructions;
  sum.self_ms += more.self_ms;
  sum.total_ms += more.total_ms;
  sum.allocated_bytes += more.allocated_bytes;
  sum.retained_bytes += more.retained_bytes;
}

std::string spell_ms(double ms, double whole_ms) { return std::format("{:.{}f}", ms, whole_ms < 10 ? 3 : 1); }

std::string spell_total_ms(const Figures& figures, double whole_ms) {
  return (figures.may_be_unseen ? ">=" : "") + spell_ms(figures.total_ms, whole_ms);
}

std::string spell_total_instructions(const FunctionInfo& function, const Figures& figures) {
  return (function.has_partial_totals() || figures.may_be_unseen ? ">=" : "") + with_commas(figures.total_instructions);
}

double percent_of(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

std::string thread_sum_remark(const Profile& profile) {
  const auto count = std::ranges::count_if(profile.threads, [](const Thread& thread) { return !thread.paths.empty(); });
  return count > 1 ? concat(", summed over ", count, " threads") : "";
}

}  // namespace wasmscope::cli
