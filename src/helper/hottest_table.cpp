#include "helper/hottest_table.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "helper/terminal.hpp"
#include "profiler/error.hpp"
#include "profiler/figures.hpp"

namespace wasmscope::helper {
namespace {

constexpr std::size_t table_rows = 20;

using Row = std::vector<std::string>;

std::string with_commas(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string function_label(const Profile& profile, const FunctionInfo& function) {
  std::string label = function.name;
  const bool has_namesake = std::ranges::count(profile.functions, function.name, &FunctionInfo::name) > 1;
  if (has_namesake && function.index) label += concat(" (", function.module, " #", *function.index, ")");
  if (function.kind == FunctionKind::script && !function.file.empty()) {
    label += concat(" (", function.file, function.line ? concat(':', *function.line) : "", ")");
  }
  if (function.kind == FunctionKind::builtin) label += " (builtin)";
  if (function.kind == FunctionKind::import) label += " (import)";
  return harmless(label);
}

/// Aligns every column to the right but the last, whose width on screen is unknown.
std::string align(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size() - 1);
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      text += std::format("{:>{}}  ", row[column], widths[column]);
    }
    text += row.back() + '\n';
  }
  return text;
}

}  // namespace

std::string hottest_table(const Profile& profile) {
  const bool is_exact = profile.mode == Mode::exact;
  const std::vector<Figures> figures = function_figures(profile);
  Figures sum;
  for (const Figures& function : figures) {
    sum.self_ms += function.self_ms;
    sum.calls += function.calls;
    sum.self_instructions += function.self_instructions;
  }
  const auto milliseconds = [&](double ms) { return std::format("{:.{}f}", ms, sum.self_ms < 10 ? 3 : 1); };
  std::string text = concat(harmless(profile.name), ": ", milliseconds(sum.self_ms), " ms");
  const bool shows_instructions = is_exact && std::ranges::none_of(profile.capabilities, [](const Capability& one) {
                                    return one.name == "instructions" && one.state == CapabilityState::unavailable;
                                  });
  if (is_exact) text += concat(", ", with_commas(sum.calls), sum.calls == 1 ? " call" : " calls");
  if (shows_instructions) text += concat(", ", with_commas(sum.self_instructions), " instructions");
  text += '\n';
  if (figures.empty()) return text + "No function was recorded.\n";

  std::vector<Row> rows = {{"Self %", "Self ms", "Total ms"}};
  if (is_exact) rows[0].emplace_back("Calls");
  if (shows_instructions) rows[0].insert(rows[0].end(), {"Self instr", "Total instr"});
  rows[0].emplace_back("Function");
  for (const std::uint32_t id : hottest_first(figures) | std::views::take(table_rows)) {
    const Figures& own = figures[id];
    const FunctionInfo& function = profile.functions[id];
    Row row = {std::format("{:.1f}", sum.self_ms > 0 ? 100 * own.self_ms / sum.self_ms : 0), milliseconds(own.self_ms),
               milliseconds(own.total_ms)};
    const auto instructions = [&](std::uint64_t count) {
      return !has_instructions(function.kind) && count == 0 ? "-" : with_commas(count);
    };
    if (is_exact) row.push_back(with_commas(own.calls));
    if (shows_instructions) {
      row.insert(row.end(), {instructions(own.self_instructions), instructions(own.total_instructions)});
    }
    row.push_back(function_label(profile, function));
    rows.push_back(std::move(row));
  }
  text += '\n' + align(rows);
  if (figures.size() > table_rows) text += concat("... and ", with_commas(figures.size() - table_rows), " more\n");
  return text;
}

std::string warning_lines(const Profile& profile) {
  std::string text;
  for (const std::string& warning : profile.warnings) text += "warning: " + harmless(warning) + '\n';
  return text;
}

}  // namespace wasmscope::helper
