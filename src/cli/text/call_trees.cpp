#include "cli/text/call_trees.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/text/figure_columns.hpp"
#include "formats/summary.hpp"
#include "profile/capabilities.hpp"
#include "profile/inlining.hpp"

namespace wasmscope::cli {
namespace {

constexpr std::size_t caller_levels = 8;
constexpr std::size_t tree_rows = 200;
constexpr double least_percent_shown = 1;

/// A deep chain starts again at the left, with its depth.
std::string indentation(std::size_t depth) {
  constexpr std::size_t levels = 24;
  return (depth < levels ? "" : concat('[', depth - depth % levels, "] ")) + std::string(2 * (depth % levels), ' ');
}

}  // namespace

CallTreeReport::CallTreeReport(const Profile& profile) : profile_(profile) {
  const std::vector<Figures> functions = function_figures(profile);
  for (const Thread& thread : profile.threads) {
    const std::vector<Figures> figures = path_figures(thread);
    const std::vector<bool> is_counted = find_counted_paths(profile, thread);
    std::vector<PathIndex> node_of;
    node_of.reserve(thread.paths.size());
    for (const CallPath& path : thread.paths) {
      const std::size_t index = node_of.size();
      const PathIndex parent = path.parent == no_path ? no_path : node_of[path.parent];
      node_of.push_back(add(parent, profile.function_of(path), figures[index], is_counted[index]));
      nodes_[node_of.back()].figures.may_be_unseen = functions[profile.function_of(path)].may_be_unseen;
    }
  }
}

CallTreeReport::CallTreeReport(const Profile& profile, std::uint32_t callee) : profile_(profile), is_inverted_(true) {
  const bool may_be_unseen = function_figures(profile)[callee].may_be_unseen;
  for (const Thread& thread : profile.threads) {
    std::vector<Figures> figures = path_figures(thread);
    const std::vector<bool> is_counted = find_counted_paths(profile, thread);
    std::vector<bool> is_within(thread.paths.size());
    for (PathIndex index = 0; index < thread.paths.size(); ++index) {
      const CallPath& path = thread.paths[index];
      const bool is_nested = path.parent != no_path && is_within[path.parent];
      is_within[index] = is_nested || profile.function_of(path) == callee;
      if (profile.function_of(path) != callee) continue;
      // The outermost call's totals hold those of a recursion.
      if (is_nested) figures[index].total_ms = 0, figures[index].total_instructions = 0;
      PathIndex node = no_path, at = index;
      for (std::size_t level = 0; level <= caller_levels && at != no_path; ++level, at = thread.paths[at].parent) {
        node = add(node, profile.function_of(thread.paths[at]), figures[index], is_counted[at]);
        nodes_[node].figures.may_be_unseen = may_be_unseen;
      }
    }
  }
}

PathIndex CallTreeReport::add(PathIndex parent, std::uint32_t function, const Figures& figures, bool has_counts) {
  const PathIndex index = known_(parent, function);
  if (index == nodes_.size()) nodes_.push_back({function, parent, parent == no_path ? 0 : nodes_[parent].depth + 1});
  nodes_[index].has_counts |= has_counts;
  add_figures(nodes_[index].figures, figures);
  return index;
}

/// Each node's, with the bytes of its callees added. Those of a chain of callers are whole already.
std::vector<Figures> CallTreeReport::with_total_bytes() const {
  std::vector<Figures> totals;
  totals.reserve(nodes_.size());
  for (const Node& node : nodes_) totals.push_back(node.figures);
  for (std::size_t index = nodes_.size(); !is_inverted_ && index-- > 0;) {
    if (nodes_[index].parent == no_path) continue;
    totals[nodes_[index].parent].allocated_bytes += totals[index].allocated_bytes;
    totals[nodes_[index].parent].retained_bytes += totals[index].retained_bytes;
  }
  return totals;
}

Figures CallTreeReport::whole(const std::vector<Figures>& totals) const {
  Figures sum;
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    if (nodes_[index].parent == no_path) add_figures(sum, totals[index]);
  }
  return sum;
}

/// In the order of printing.
std::vector<PathIndex> CallTreeReport::shown_nodes(const std::vector<Figures>& totals) const {
  const Figures all = whole(totals);
  std::vector<double> shares;
  std::vector<PathIndex> ranked;
  for (const Node& node : nodes_) {
    const auto of_count = [&](std::uint64_t Figures::* count) {
      return percent_of(static_cast<double>(totals[shares.size()].*count), static_cast<double>(all.*count));
    };
    shares.push_back(std::max({percent_of(node.figures.total_ms, all.total_ms), of_count(&Figures::total_instructions),
                               of_count(&Figures::allocated_bytes), of_count(&Figures::retained_bytes),
                               is_inverted_ ? of_count(&Figures::calls) : 0}));
    // A function's own callers are what was asked for, however little they cost.
    const bool is_wanted = node.depth <= (is_inverted_ ? 1 : 0) || shares.back() >= least_percent_shown;
    if (is_wanted) ranked.push_back(static_cast<PathIndex>(shares.size() - 1));
  }
  // No node has a larger share than its parent, so the rows that are kept form a tree.
  std::ranges::stable_sort(ranked, std::greater(), [&](PathIndex index) { return shares[index]; });
  ranked.resize(std::min(ranked.size(), tree_rows));
  std::ranges::stable_sort(ranked, std::greater(), [&](PathIndex index) {
    return lists_inlined(profile_) ? static_cast<double>(nodes_[index].figures.total_instructions)
                                   : nodes_[index].figures.total_ms;
  });

  std::vector<PathIndex> shown, pending = {no_path};
  while (!pending.empty()) {
    const PathIndex parent = pending.back();
    pending.pop_back();
    if (parent != no_path) shown.push_back(parent);
    for (const PathIndex index : std::views::reverse(ranked)) {
      if (nodes_[index].parent == parent) pending.push_back(index);
    }
  }
  return shown;
}

std::string CallTreeReport::table(const Screen& screen) const {
  if (nodes_.empty()) return "No function was recorded.\n";
  const bool shows_calls = profile_.has(&Measures::calls), shows_instructions = has_all_instructions(profile_);
  const std::vector<std::string> labels = function_labels(profile_);
  const std::vector<Figures> totals = with_total_bytes();
  const double whole_ms = whole(totals).total_ms;
  std::vector<TableRow> rows = {{{"Total %", "Total ms", "Self ms"}, Ink::bold}};
  if (shows_calls) rows[0].cells.emplace_back("Calls");
  if (shows_instructions) rows[0].cells.emplace_back("Total instr");
  const bool shows_allocated = profile_.has(&Measures::bytes), shows_retained = profile_.has_live_bytes();
  if (shows_allocated) rows[0].cells.emplace_back(is_inverted_ ? "Self allocated" : "Total allocated");
  if (shows_retained) rows[0].cells.emplace_back(is_inverted_ ? "Self retained" : "Total retained");
  rows[0].cells.emplace_back(is_inverted_ ? "Called by" : "Function");
  const std::vector<PathIndex> shown = shown_nodes(totals);
  for (const PathIndex index : shown) {
    const Node& node = nodes_[index];
    const Figures& figures = totals[index];
    const FunctionInfo& measured = profile_.functions[nodes_[is_inverted_ ? 0 : index].function];
    const FunctionKind kind = measured.kind;
    std::vector cells = {std::format("{:.1f}", percent_of(figures.total_ms, whole_ms)),
                         spell_total_ms(figures, whole_ms), spell_ms(figures.self_ms, whole_ms)};
    if (measured.is_inlined()) std::ranges::fill(cells, "-");
    if (shows_calls)
      cells.push_back(node.has_counts && has_calls(kind) && !measured.is_inlined() ? with_commas(figures.calls) : "-");
    const bool has_total = figures.total_instructions != 0 || (node.has_counts && has_instructions(kind));
    if (shows_instructions) cells.push_back(has_total ? spell_total_instructions(measured, figures) : "-");
    const std::string bound = measured.inlining == Inlining::partly_placed ? ">=" : "";
    if (shows_allocated) cells.push_back(bound + with_commas(figures.allocated_bytes));
    if (shows_retained) cells.push_back(bound + with_commas(figures.retained_bytes));
    cells.push_back(indentation(node.depth) + labels[node.function]);
    rows.push_back({std::move(cells), is_inverted_ ? Ink::plain : heat_of(percent_of(figures.self_ms, whole_ms))});
  }
  const std::string subject = is_inverted_
                                  ? concat("What ", labels[nodes_[0].function], " cost, by the callers that led to it")
                                  : "The call tree";
  const std::size_t hidden = nodes_.size() - shown.size();
  return screen.line(subject + thread_sum_remark(profile_)) + '\n' + screen.table(std::move(rows)) +
         (hidden == 0 ? ""
                      : screen.line(concat("... and ", with_commas(hidden), " smaller, which --json lists"), Ink::dim));
}

std::string CallTreeReport::json() const {
  const Measures counts{.calls = profile_.has(&Measures::calls) ? Origin::hooks : Origin::absent,
                        .instructions = has_all_instructions(profile_) ? Origin::hooks : Origin::absent};
  const bool has_bytes = profile_.has(&Measures::bytes), has_live_bytes = profile_.has_live_bytes();
  formats::JsonWriter json;
  json.object([&] {
    json.records("nodes", nodes_, [&](const Node& node) {
      const FunctionInfo& measured = profile_.functions[is_inverted_ ? nodes_[0].function : node.function];
      json.field("parent", node.parent == no_path ? std::nullopt : std::optional(node.parent));
      json.field("function", node.function);
      json.field("name", profile_.functions[node.function].name);
      write_figures(json, formats::Row::function, node.has_counts ? counts : Measures{}, measured, node.figures);
      if (has_bytes) json.field("allocatedBytes", node.figures.allocated_bytes);
      if (has_live_bytes) json.field("retainedBytes", node.figures.retained_bytes);
    });
  });
  return std::move(json).finish();
}

}  // namespace wasmscope::cli
