#include "cli/text/figure_tables.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/text/figure_columns.hpp"
#include "cli/text/script_table.hpp"
#include "cli/text/waiting_table.hpp"
#include "profile/capabilities.hpp"
#include "profile/figures.hpp"
#include "profile/inlining.hpp"
#include "profile/line_figures.hpp"

namespace wasmscope::cli {
namespace {

constexpr std::size_t hottest_rows = 20;
constexpr std::size_t own_inlined_rows = 10;
constexpr std::size_t allocating_rows = 10;

Figures sum_of(std::span<const Figures> figures) {
  Figures sum;
  for (const Figures& function : figures) add_figures(sum, function);
  return sum;
}

std::string rest_line(std::size_t count, std::size_t shown, const Screen& screen) {
  return count > shown ? screen.line(concat("... and ", with_commas(count - shown), " more"), Ink::dim) : "";
}

std::string hottest_table(const Profile& profile, std::span<const Figures> figures, std::span<const std::string> labels,
                          const Screen& screen) {
  const bool is_exact = profile.has(&Measures::calls);
  std::vector<std::uint32_t> ranked = hottest_first(profile, figures);
  Figures sum = sum_of(figures);
  for (; !ranked.empty() && profile.functions[ranked.back()].kind == FunctionKind::waiting; ranked.pop_back()) {
    sum.self_ms -= figures[ranked.back()].self_ms;
  }
  const auto milliseconds = [&](double ms) { return spell_ms(ms, sum.self_ms); };
  const bool shows_instructions = has_all_instructions(profile);
  std::string totals = concat(profile.name, profile.name.empty() ? "" : ": ", milliseconds(sum.self_ms), " ms");
  if (is_exact) totals += concat(", ", with_commas(sum.calls), sum.calls == 1 ? " call" : " calls");
  if (shows_instructions) totals += concat(", ", with_commas(sum.self_instructions), " instructions");
  totals += thread_sum_remark(profile);
  if (figures.empty()) return screen.line(totals) + "No function was recorded.\n";

  const bool is_by_time = !lists_inlined(profile);
  std::vector<std::string> headings = {is_by_time ? "Self %" : "Instr %", "Self ms", "Total ms"};
  if (is_exact) headings.emplace_back("Calls");
  if (shows_instructions) headings.insert(headings.end(), {"Self instr", "Total instr"});
  headings.emplace_back("Function");
  std::vector<TableRow> rows = {{std::move(headings), Ink::bold}};
  for (const std::uint32_t id : ranked | std::views::take(hottest_rows)) {
    const Figures& own = figures[id];
    const FunctionInfo& function = profile.functions[id];
    const double whole = is_by_time ? sum.self_ms : sum.self_instructions;
    const double percent = percent_of(is_by_time ? own.self_ms : own.self_instructions, whole);
    std::vector cells = {std::format("{:.1f}", percent), milliseconds(own.self_ms), spell_total_ms(own, sum.self_ms)};
    const auto instructions = [&](std::uint64_t count) {
      return !has_instructions(function.kind) && count == 0 ? "-" : with_commas(count);
    };
    if (is_exact) cells.push_back(has_calls(function.kind) ? with_commas(own.calls) : "-");
    if (shows_instructions) {
      cells.insert(cells.end(), {instructions(own.self_instructions), instructions(own.total_instructions)});
      if (function.is_inlined() || own.may_be_unseen) cells.back() = spell_total_instructions(function, own);
    }
    if (function.is_inlined() && is_exact) {
      std::ranges::fill_n(cells.begin() + 1, 3, "-");
      if (shows_instructions && function.inlining == Inlining::partly_placed) cells.end()[-2].insert(0, ">=");
    }
    cells.push_back(labels[id]);
    rows.push_back({std::move(cells), heat_of(percent)});
  }
  return screen.line(totals) + '\n' + script_table(profile, figures, labels, screen) + screen.table(std::move(rows)) +
         rest_line(ranked.size(), hottest_rows, screen);
}

/// The user's own inlined functions seldom lead by self figures, as most of their work is a library's.
std::string own_inlined_table(const Profile& profile, std::span<const Figures> figures,
                              std::span<const std::string> labels, const Screen& screen) {
  std::vector<std::uint32_t> ids;
  for (std::uint32_t id = 0; id < figures.size(); ++id) {
    const FunctionInfo& function = profile.functions[id];
    if (function.is_inlined() && !function.file.empty() && !is_library_file(function.file)) ids.push_back(id);
  }
  if (ids.empty()) return "";
  std::ranges::stable_sort(ids, std::greater(), [&](std::uint32_t id) { return figures[id].total_instructions; });
  const double all = sum_of(figures).self_instructions;
  std::vector<TableRow> rows = {{{"Total %", "Total instr", "Line", "Inlined function of your own"}, Ink::bold}};
  for (const std::uint32_t id : ids | std::views::take(own_inlined_rows)) {
    const FunctionInfo& function = profile.functions[id];
    const double percent = percent_of(figures[id].total_instructions, all);
    rows.push_back({{std::format("{:.1f}", percent), spell_total_instructions(function, figures[id]),
                     concat(file_name(function.file), ':', function.line.value_or(0)),
                     labels[id].substr(0, labels[id].rfind(' '))},
                    heat_of(percent)});
  }
  return '\n' + screen.table(std::move(rows)) + rest_line(ids.size(), own_inlined_rows, screen);
}

std::string allocating_table(const Profile& profile, std::span<const Figures> figures,
                             std::span<const std::string> labels, const Screen& screen) {
  const Figures sum = sum_of(figures);
  const bool has_live_bytes = profile.has_live_bytes();
  const std::string allocated = with_commas(sum.allocated_bytes);
  std::string totals =
      screen.line(has_live_bytes ? concat("Heap: ", with_commas(peak_bytes(profile)), " bytes at the peak, ", allocated,
                                          " allocated, ", with_commas(sum.retained_bytes), " retained")
                                 : concat("Heap: ", allocated, " bytes allocated"));
  if (const std::string remark = thread_sum_remark(profile); !remark.empty()) totals.insert(totals.size() - 1, remark);
  std::vector<std::uint32_t> ids;
  for (std::uint32_t id = 0; id < figures.size(); ++id) {
    if (figures[id].allocated_bytes > 0) ids.push_back(id);
  }
  if (ids.empty()) return totals;
  const bool has_unplaced_bytes =
      std::ranges::any_of(ids, [&](std::uint32_t id) { return is_unplaced_code(profile.functions[id]); });

  // Half the rows go to those that retain most, so that busy allocators cannot hide a leak, nor leaks hide them.
  std::ranges::stable_sort(ids, std::greater(), [&](std::uint32_t id) {
    return std::pair(figures[id].retained_bytes, figures[id].allocated_bytes);
  });
  std::ranges::stable_sort(ids | std::views::drop(allocating_rows / 2), std::greater(),
                           [&](std::uint32_t id) { return figures[id].allocated_bytes; });
  std::vector<TableRow> rows = {{{"Retained bytes", "Allocated bytes", "Function"}, Ink::bold}};
  for (const std::uint32_t id : ids | std::views::take(allocating_rows)) {
    const char* bound = has_unplaced_bytes && profile.functions[id].inlining == Inlining::partly_placed ? ">=" : "";
    rows.push_back({{bound + with_commas(figures[id].retained_bytes), bound + with_commas(figures[id].allocated_bytes),
                     labels[id]}});
  }
  if (!has_live_bytes) {
    for (TableRow& row : rows) row.cells.erase(row.cells.begin());
  }
  return totals + '\n' + screen.table(std::move(rows)) + rest_line(ids.size(), allocating_rows, screen);
}

}  // namespace

std::string figure_tables(const Profile& profile, const Screen& screen) {
  const std::vector<Figures> figures = function_figures(profile);
  const std::vector<std::string> labels = function_labels(profile);
  std::string text =
      hottest_table(profile, figures, labels, screen) + own_inlined_table(profile, figures, labels, screen);
  if (const std::string waits = waiting_table(profile, labels, screen); !waits.empty()) text += '\n' + waits;
  if (profile.has_memory()) text += '\n' + allocating_table(profile, figures, labels, screen);
  return text;
}

}  // namespace wasmscope::cli
