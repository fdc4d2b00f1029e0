#include "profiler/profile_assembly.hpp"

#include <algorithm>
#include <ranges>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "profiler/error.hpp"

namespace wasmscope {
namespace {

std::vector<bool> nodes_worth_keeping(const CallTree& tree, const std::vector<Sample>& samples) {
  std::vector<bool> kept(tree.nodes().size());
  for (const Sample& sample : samples) kept[sample.path] = true;
  for (const CallNode& node : std::views::reverse(tree.nodes())) {
    if (node.calls != 0 || node.self_instructions != 0) kept[node.id] = true;
    // The root is a path beside the outermost calls, not above them, and needs figures of its own.
    if (kept[node.id] && node.parent() != 0) kept[node.parent()] = true;
  }
  return kept;
}

bool names_a_program(const FunctionInfo& function) {
  return (function.kind == FunctionKind::wasm || function.kind == FunctionKind::script) && !function.module.empty();
}

Capability requested_capability(const char* name, bool requested, const char* reason_if_not) {
  if (requested) return {.name = name, .state = CapabilityState::enabled, .requested = true};
  return {.name = name, .state = CapabilityState::disabled, .reason = reason_if_not};
}

}  // namespace

void add_thread(Profile& profile, const FunctionRegistry& registry, const CallTree& tree, std::vector<Sample> samples,
                std::vector<Marker> markers) {
  Thread thread{.name = "main", .samples = std::move(samples), .markers = std::move(markers)};
  const std::vector<bool> kept = nodes_worth_keeping(tree, thread.samples);
  std::vector<PathIndex> path_of(kept.size(), no_path);
  std::unordered_map<FunctionId, std::uint32_t> index_of;
  for (const CallNode& node : tree.nodes()) {
    if (!kept[node.id]) continue;
    const auto [function, is_new] = index_of.try_emplace(node.function(), profile.functions.size());
    if (is_new) profile.functions.push_back(registry.describe(node.function()));
    path_of[node.id] = static_cast<PathIndex>(thread.paths.size());
    thread.paths.push_back({
        .parent = node.parent() == 0 ? no_path : path_of[node.parent()],
        .function = function->second,
        .calls = node.calls,
        .self_instructions = node.self_instructions,
    });
  }
  for (Sample& sample : thread.samples) sample.path = path_of[sample.path];
  profile.threads.push_back(std::move(thread));
}

void note_missing_instructions(Profile& profile) {
  const auto has = [&profile](FunctionKind kind) {
    return std::ranges::find(profile.functions, kind, &FunctionInfo::kind) != profile.functions.end();
  };
  if (profile.mode != Mode::exact || has(FunctionKind::wasm) || !has(FunctionKind::script)) return;
  Capability& instructions = *std::ranges::find(profile.capabilities, "instructions", &Capability::name);
  instructions.state = CapabilityState::unavailable;
  instructions.reason = "only WebAssembly functions have instruction counts";
}

std::string name_of(const Profile& profile, const FunctionRegistry& registry,
                    const std::vector<FunctionId>& candidates) {
  constexpr std::size_t max_listed = 5;
  std::vector<std::string_view> listed;
  std::string name;
  for (const FunctionInfo& function : profile.functions) {
    if (!names_a_program(function) || std::ranges::find(listed, function.module) != listed.end()) continue;
    if (listed.size() == max_listed) return concat(name, " and others");
    name += concat(listed.empty() ? "" : ", ", function.module);
    listed.emplace_back(function.module);
  }
  if (!name.empty()) return name;
  for (const FunctionId candidate : candidates) {
    if (FunctionInfo function = registry.describe(candidate); names_a_program(function)) return function.module;
  }
  return {};
}

std::vector<Capability> capabilities_of(const ProfileOptions& options, Trigger trigger) {
  Capability timer{.name = "timer", .state = CapabilityState::enabled};
  if (trigger == Trigger::work_budget) {
    timer.state = CapabilityState::unavailable;
    timer.reason = "time is estimated from a work budget: between two looks at the clock it follows instruction counts";
  }
  return {
      requested_capability("devtools", options.spans != nullptr, "no spans were asked for"),
      requested_capability("sampling", true, ""),
      requested_capability("instructions", options.mode == Mode::exact, "sample mode measures only time"),
      std::move(timer),
  };
}

}  // namespace wasmscope
