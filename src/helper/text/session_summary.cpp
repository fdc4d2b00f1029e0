#include "helper/text/session_summary.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "formats/diff/comparison_report.hpp"
#include "formats/session_report.hpp"
#include "helper/text/figure_tables.hpp"
#include "profiler/error.hpp"

namespace wasmscope::helper {
namespace {

std::string labelled(std::string_view label, std::string_view text) { return std::format("{:<13}{}", label, text); }

/// Neighbours with one reason share a line.
std::string lines_for_state(const Profile& profile, CapabilityState state, const Screen& screen) {
  std::vector<Capability> groups;
  for (const Capability& capability : profile.capabilities) {
    if (capability.state != state) continue;
    if (groups.empty() || groups.back().reason != capability.reason) groups.push_back({.reason = capability.reason});
    Capability& group = groups.back();
    group.name += concat(group.name.empty() ? "" : ", ", capability.name, capability.requested ? " (requested)" : "");
    group.requested = group.requested || capability.requested;
  }
  std::string text;
  for (const Capability& group : groups) {
    const bool disappoints = group.requested && !group.reason.empty();
    text += screen.line(labelled(formats::capability_state_names[std::to_underlying(state)],
                                 concat(group.name, group.reason.empty() ? "" : ": ", group.reason)),
                        disappoints ? Ink::yellow : Ink::dim);
  }
  return text;
}

}  // namespace

std::string capability_lines(const Profile& profile, const Screen& screen) {
  using enum CapabilityState;
  std::string text;
  for (const auto& [name, value] : profile.counters) {
    text += screen.line(
        labelled("counted", concat(formats::with_commas(value), name == "task-clock" ? " ns of " : " CPU ", name)));
  }
  for (const CapabilityState state : {enabled, disabled, unavailable}) text += lines_for_state(profile, state, screen);
  return text;
}

std::string warning_lines(std::span<const std::string> warnings, const Screen& screen) {
  std::string text;
  for (const std::string& warning : warnings)
    text += screen.paint(Ink::yellow, "warning:") + ' ' + screen.line(warning);
  return text;
}

std::string full_summary(const Profile& profile, const Screen& screen) {
  std::string text = figure_tables(profile, screen) + '\n' + capability_lines(profile, screen);
  for (const auto& [name, path] : profile.artifacts) {
    text += screen.line(labelled("written", concat(name, ": ", path)), Ink::dim);
  }
  return text + warning_lines(profile.warnings, screen);
}

}  // namespace wasmscope::helper
