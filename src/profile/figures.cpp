#include "profile/figures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/interner.hpp"
#include "base/ordering.hpp"
#include "profile/inlining.hpp"

namespace wasmscope {
namespace {

/// For each path, whether none of its ancestors has the same function.
std::vector<bool> find_outermost_paths(const Profile& profile, std::span<const CallPath> paths) {
  std::vector<PathIndex> first_child(paths.size(), no_path);
  std::vector<PathIndex> next_sibling(paths.size());
  PathIndex first_root = no_path;
  for (PathIndex path = 0; path < paths.size(); ++path) {
    PathIndex& first = paths[path].parent == no_path ? first_root : first_child[paths[path].parent];
    next_sibling[path] = first;
    first = path;
  }

  // A depth-first walk that climbs by the parent links, so depth costs no stack.
  std::vector<bool> outermost(paths.size());
  std::vector<std::uint32_t> open_frames(profile.functions.size());
  for (PathIndex path = first_root; path != no_path;) {
    outermost[path] = open_frames[profile.function_of(paths[path])]++ == 0;
    PathIndex next = first_child[path];
    for (; next == no_path && path != no_path; path = paths[path].parent) {
      --open_frames[profile.function_of(paths[path])];
      next = next_sibling[path];
    }
    path = next;
  }
  return outermost;
}

/// Any function of a module may be among its unseen callers, even one that no sample shows under them.
void mark_unseen(const Profile& profile, std::vector<Figures>& figures) {
  Interner modules;
  for (std::size_t id = 0; id < figures.size(); ++id) {
    const bool has_run = figures[id].total_ms > 0 || figures[id].calls > 0;
    if (has_run && profile.functions[id].name == unseen_callers_name) modules(profile.functions[id].module);
  }
  if (modules.strings().empty()) return;
  for (std::size_t id = 0; id < figures.size(); ++id) {
    const FunctionInfo& function = profile.functions[id];
    figures[id].may_be_unseen =
        function.kind == FunctionKind::wasm && function.name != unseen_callers_name && modules.has(function.module);
  }
}

}  // namespace

std::int64_t SampleRounder::microseconds_of(const Sample& sample) {
  const std::int64_t before = std::llround(total_ms_ * 1000);
  total_ms_ += std::max(sample.duration_ms, 0.0);
  return std::llround(total_ms_ * 1000) - before;
}

std::vector<Figures> path_figures(const Thread& thread) {
  std::vector<Figures> figures(thread.paths.size());
  SampleRounder rounder;
  for (const Sample& sample : thread.samples) {
    figures[sample.path].self_ms += static_cast<double>(rounder.microseconds_of(sample)) / 1000;
  }
  for (std::size_t index = figures.size(); index-- > 0;) {
    const CallPath& path = thread.paths[index];
    Figures& own = figures[index];
    own.calls = path.calls;
    own.self_instructions = path.self_instructions;
    own.allocated_bytes = path.allocated_bytes;
    own.retained_bytes = path.retained_bytes;
    own.total_instructions += own.self_instructions;
    own.total_ms += own.self_ms;
    if (path.parent == no_path) continue;
    figures[path.parent].total_instructions += own.total_instructions;
    figures[path.parent].total_ms += own.total_ms;
  }
  return figures;
}

std::vector<bool> find_counted_paths(const Profile& profile, const Thread& thread) {
  std::vector<bool> is_counted;
  is_counted.reserve(thread.paths.size());
  for (const CallPath& path : thread.paths) {
    is_counted.push_back(profile.functions[profile.function_of(path)].kind != FunctionKind::javascript &&
                         (path.parent == no_path || is_counted[path.parent]));
  }
  return is_counted;
}

std::vector<Figures> function_figures(const Profile& profile) {
  std::vector<Figures> functions(profile.functions.size());
  for (const Thread& thread : profile.threads) {
    const std::vector<Figures> paths = path_figures(thread);
    const std::vector<bool> outermost = find_outermost_paths(profile, thread.paths);
    for (std::size_t index = 0; index < paths.size(); ++index) {
      Figures& function = functions[profile.function_of(thread.paths[index])];
      function.calls += paths[index].calls;
      function.self_instructions += paths[index].self_instructions;
      function.self_ms += paths[index].self_ms;
      function.allocated_bytes += paths[index].allocated_bytes;
      function.retained_bytes += paths[index].retained_bytes;
      if (!outermost[index]) continue;
      function.total_instructions += paths[index].total_instructions;
      function.total_ms += paths[index].total_ms;
    }
  }
  mark_unseen(profile, functions);
  return functions;
}

std::uint64_t peak_bytes(const Profile& profile) {
  std::uint64_t bytes = 0;
  for (const Thread& thread : profile.threads) bytes += thread.peak_bytes;
  return bytes;
}

std::vector<std::uint32_t> hottest_first(const Profile& profile, std::span<const Figures> figures) {
  std::vector<std::uint32_t> order(figures.size());
  std::iota(order.begin(), order.end(), 0);
  const bool is_by_time = !lists_inlined(profile);
  sort_by(order, [&](std::uint32_t id) {
    const bool is_waiting = profile.functions[id].kind == FunctionKind::waiting;
    return std::tuple(is_waiting, is_by_time ? -figures[id].self_ms : 0, ~figures[id].self_instructions);
  });
  return order;
}

}  // namespace wasmscope
