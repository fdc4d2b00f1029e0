#include "cli/engine_profiles.hpp"

#include <algorithm>
#include <set>

#include "profile/joining.hpp"
#include "profile/reshaping.hpp"
#include "recorder/function_filter.hpp"

namespace wasmscope::cli {
namespace {

/// The engine gives no place inside a function, so a wait is known only by the name of one that does nothing else:
/// Emscripten's, wasi-libc's or Rust's.
bool only_waits(const FunctionInfo& function) {
  const std::string_view name = function.name;
  return function.kind == FunctionKind::wasm &&
         (name.ends_with("futex_wait") || name.starts_with("emscripten_atomic_wait_u"));
}

void start_earlier(Profile& profile, double unix_ms) {
  const double added_ms = std::max(profile.start_unix_ms - unix_ms, 0.0);
  profile.start_unix_ms -= added_ms;
  profile.duration_ms += added_ms;
  for (Sample& sample : profile.threads.front().samples) sample.start_ms += added_ms;
  for (HeapSample& sample : profile.threads.front().heap) sample.time_ms += added_ms;
  for (Marker& marker : profile.threads.front().markers) {
    marker.start_ms += added_ms;
    if (marker.end_ms) *marker.end_ms += added_ms;
  }
}

/// By the engine's names for them: those in which it has seen a function that one of our paths begins with.
std::set<std::string> rewritten_modules(const Profile& ours, const Profile& engine) {
  std::set<std::string> modules;
  for (const CallPath& path : ours.threads.front().paths) {
    const FunctionInfo& entry = ours.functions[ours.function_of(path)];
    if (path.parent != no_path || entry.kind != FunctionKind::wasm) continue;
    const bool has_names = entry.mark.function_count == 0;
    for (const FunctionInfo& seen : engine.functions) {
      const bool is_same = seen.index ? seen.index == entry.index : has_names && seen.raw_name == entry.raw_name;
      if (seen.kind == FunctionKind::wasm && is_same) modules.insert(seen.module);
    }
  }
  return modules;
}

}  // namespace

Profile filter_engine_profile(const Profile& profile, const ProfileOptions& options, bool keeps_wasm) {
  FunctionRegistry registry;
  registry.add("", profile.functions.size(), [&profile](std::uint32_t index) { return profile.functions[index]; });
  FunctionFilter filter(registry, options);
  std::vector<Shown> shown;
  for (const FunctionInfo& function : profile.functions) {
    const bool is_hidden = filter.flags(shown.size()) == 0;
    if (keeps_wasm) {
      const bool is_dropped =
          (is_hidden && function.kind == FunctionKind::javascript) || function.name == unseen_callers_name;
      shown.push_back(is_dropped ? Shown::no : Shown::yes);
    } else {
      shown.push_back(only_waits(function) ? Shown::as_waiting : is_hidden ? Shown::no : Shown::yes);
    }
  }
  return reshape(profile, shown);
}

Profile join_in_exact_mode(Profile ours, const Profile& engine, double own_from_unix_ms) {
  start_earlier(ours, std::max(engine.start_unix_ms, own_from_unix_ms));
  return join_engine_samples(ours, engine, own_from_unix_ms);
}

Profile join_in_sample_mode(Profile ours, Profile engine, double own_from_unix_ms) {
  start_earlier(ours, std::max(engine.start_unix_ms, own_from_unix_ms));
  // To the join, an untouched module is as JavaScript is. Only a module has a name and no file.
  const std::set<std::string> rewritten = rewritten_modules(ours, engine);
  std::vector<Shown> shown;
  for (FunctionInfo& function : engine.functions) {
    const bool is_rewritten = rewritten.contains(function.module);
    if (function.kind == FunctionKind::wasm && !is_rewritten) function.kind = FunctionKind::javascript;
    shown.push_back(is_rewritten && function.name == unseen_callers_name ? Shown::no : Shown::yes);
  }
  engine = reshape(engine, shown);
  // Each of its warnings begins with a module's name.
  for (const std::string& warning : engine.warnings) {
    const auto is_about = [&warning](const std::string& module) { return warning.starts_with(module + ' '); };
    if (std::ranges::none_of(rewritten, is_about)) ours.warnings.push_back(warning);
  }
  Profile joined = join_engine_samples(ours, engine, own_from_unix_ms);
  for (FunctionInfo& function : joined.functions) {
    if (function.kind == FunctionKind::javascript && function.file.empty() && !function.module.empty()) {
      function.kind = FunctionKind::wasm;
    }
  }
  return joined;
}

}  // namespace wasmscope::cli
