#include "recorder/script_lines.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.hpp"

namespace wasmscope {

/// It looks only at the frames that have changed, or a deep stack would take longer than an interval.
std::uint32_t ScriptLines::lines_of(CallStack& stack, std::uint32_t depth) {
  constexpr std::uint32_t folded = no_stack - 1;  // such a path is not that of the stack
  std::uint32_t known = depth;
  std::vector<std::uint32_t>& by_depth = stack.sighted_lines;
  while (known != 0 && !stack[known].has(StackFrame::sighted)) --known;
  if (by_depth.size() <= depth) by_depth.resize(depth + 1, no_stack);
  for (; known < depth; ++known) {
    StackFrame& frame = stack[known + 1];
    std::uint32_t lines = frame.node->parent() == stack[known].node->id ? by_depth[known] : folded;
    if (lines != folded && (lines != no_stack || frame.line() != 0))
      lines = stacks_(lines, places_(frame.node->id, frame.line()));
    by_depth[known + 1] = lines;
    frame.notes |= StackFrame::sighted;
  }
  return by_depth[depth] != folded ? by_depth[depth] : no_stack;
}

void ScriptLines::sight(CallStack& stack, std::uint32_t depth, double duration_ms) {
  constexpr std::size_t max_in_order = 4096;
  if (depth == 0 || duration_ms <= 0) return;
  is_full_ = stacks_.pairs().size() >= max_frames;
  const std::uint32_t lines = is_full_ ? no_stack : lines_of(stack, depth);

  const NodeId path = stack[depth].node->id;
  if (path >= sightings_.size()) sightings_.resize(path + 1);
  std::vector<Sighting>& sightings = sightings_[path];
  const std::size_t reach = sightings.size() < max_in_order ? 1 : max_in_order;
  for (Sighting& earlier : sightings | std::views::reverse | std::views::take(reach)) {
    if (earlier.stack == lines) return void(earlier.duration_ms += duration_ms);
  }
  sightings.push_back({lines, duration_ms});
}

void ScriptLines::sight_some(CallStack& stack, std::uint32_t depth, double duration_ms) {
  constexpr double period_ms = 0.05;
  // The stretch in which a period ends is picked by time, as a tick would pick it.
  if (duration_ms >= period_ms) return sight(stack, depth, duration_ms);
  unsighted_ms_ += duration_ms;
  if (unsighted_ms_ < period_ms) return;
  unsighted_ms_ -= period_ms;
  sight(stack, depth, period_ms);
}

void ScriptLines::add_overhead(FunctionId function, std::uint32_t line, double overhead_ms) {
  const std::uint32_t index = lines_(function, line);
  overheads_ms_.resize(lines_.pairs().size());
  overheads_ms_[index] += overhead_ms;
}

[[clang::minsize]] std::vector<double> ScriptLines::real_parts(const CallTree& tree) const {
  // The costs are estimates, so they never erase a line.
  constexpr double max_part = 0.9;
  PairInterner lines = lines_;
  std::vector<std::uint32_t> line_of_stack;
  for (const auto [callers, place] : stacks_.pairs()) {
    const auto [node, line] = places_.pairs()[place];
    line_of_stack.push_back(lines(tree.nodes()[node].function(), line));
  }
  std::vector<double> self_ms(lines.pairs().size()), parts(line_of_stack.size(), 1);
  for (const std::vector<Sighting>& sightings : sightings_) {
    for (const Sighting& sighting : sightings) {
      if (sighting.stack != no_stack) self_ms[line_of_stack[sighting.stack]] += sighting.duration_ms;
    }
  }
  for (std::size_t stack = 0; stack < parts.size(); ++stack) {
    const std::uint32_t line = line_of_stack[stack];
    if (line < overheads_ms_.size() && self_ms[line] > 0)
      parts[stack] -= std::min(overheads_ms_[line] / self_ms[line], max_part);
  }
  return parts;
}

/// Returns the path of each stack.
[[clang::minsize]] std::vector<PathIndex> ScriptLines::add_stacks(ProfileBuilder& builder, const CallTree& tree,
                                                                  const std::vector<PathIndex>& path_of) const {
  const Thread& thread = builder.profile().threads.back();
  const std::size_t plain_paths = thread.paths.size();
  PairInterner added;  // a parent and a frame
  std::vector<PathIndex> path_of_stack;
  for (const auto [callers, place] : stacks_.pairs()) {
    const auto [node, line] = places_.pairs()[place];
    const PathIndex plain = path_of[node];
    const PathIndex plain_parent = plain != no_path ? thread.paths[plain].parent : no_path;
    const PathIndex parent = callers != no_stack ? path_of_stack[callers] : plain_parent;
    if (plain == no_path || plain == path_of[tree.nodes()[node].parent()]) {
      path_of_stack.push_back(parent);  // it has no figure, or turned out to be hidden
      continue;
    }
    Frame frame = builder.profile().frames[thread.paths[plain].frame];
    frame.line = line;
    const FrameIndex lined = builder.frame(frame);
    path_of_stack.push_back(plain_paths + added(parent, lined));
    if (path_of_stack.back() == thread.paths.size()) builder.add_path({parent, lined});
  }
  return path_of_stack;
}

[[clang::minsize]] void ScriptLines::place(ProfileBuilder& builder, const CallTree& tree,
                                           const std::vector<PathIndex>& path_of) const {
  if (stacks_.pairs().empty()) return;
  Thread& thread = builder.profile().threads.back();
  const std::size_t plain_paths = thread.paths.size();
  const std::vector<PathIndex> path_of_stack = add_stacks(builder, tree, path_of);
  const std::vector<double> parts = real_parts(tree);

  // By path, the latest first, and then scaled to the time that the path has.
  std::vector<std::vector<Sighting>> shares(plain_paths);
  for (NodeId node = 0; node < sightings_.size(); ++node) {
    if (path_of[node] == no_path) continue;
    for (const auto [stack, duration_ms] : std::views::reverse(sightings_[node])) {
      shares[path_of[node]].push_back({stack, duration_ms * (stack != no_stack ? parts[stack] : 1)});
    }
  }
  std::vector<double> self_ms(plain_paths);
  for (const Sample& sample : thread.samples) self_ms[sample.path] += sample.duration_ms;
  for (PathIndex path = 0; path < plain_paths; ++path) {
    double sighted_ms = 0;
    for (const Sighting& share : shares[path]) sighted_ms += share.duration_ms;
    for (Sighting& share : shares[path]) share.duration_ms *= self_ms[path] / sighted_ms;
  }

  constexpr double rounding_ms = 0.002;
  for (Sample sample : std::exchange(thread.samples, {})) {
    std::vector<Sighting>& left = shares[sample.path];
    while (!left.empty() && sample.duration_ms > 0) {
      Sighting& share = left.back();
      const bool takes_all = left.size() == 1 || share.duration_ms > sample.duration_ms - rounding_ms;
      const double taken_ms = takes_all ? sample.duration_ms : share.duration_ms;
      thread.samples.push_back(
          {sample.start_ms, taken_ms, share.stack != no_stack ? path_of_stack[share.stack] : sample.path});
      sample.start_ms += taken_ms;
      sample.duration_ms -= taken_ms;
      share.duration_ms -= taken_ms;
      if (share.duration_ms < rounding_ms && left.size() > 1) left.pop_back();
    }
    if (left.empty()) thread.samples.push_back(sample);
  }
}

void ScriptLines::report(Warnings& warnings) const {
  if (!is_full_) return;
  warnings.add(concat("Script lines reached their limit of ", max_frames, " frames. Later time is on no line."));
}

}  // namespace wasmscope
