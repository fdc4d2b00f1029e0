#include "profile/builder.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/ordering.hpp"
#include "profile/capabilities.hpp"

namespace wasmscope {
namespace {

void sum_by_line(std::vector<LineCost>& lines) {
  const auto place = [](const LineCost& cost) { return std::tuple(cost.path, cost.source, cost.line, cost.inlined); };
  std::ranges::sort(lines, {}, place);
  std::size_t kept = 0;
  for (const LineCost cost : lines) {
    if (kept != 0 && place(lines[kept - 1]) == place(cost)) {
      lines[kept - 1].instructions += cost.instructions;
      lines[kept - 1].allocated_bytes += cost.allocated_bytes;
      lines[kept - 1].retained_bytes += cost.retained_bytes;
    } else {
      lines[kept++] = cost;
    }
  }
  lines.resize(kept);
}

}  // namespace

std::uint32_t ProfileBuilder::add_function(FunctionInfo function) {
  if (!function.file.empty()) source({.path = function.file});
  const auto index = static_cast<std::uint32_t>(profile_.functions.size());
  profile_.functions.push_back(std::move(function));
  frame({index});
  return index;
}

FrameIndex ProfileBuilder::frame(const Frame& frame) {
  const auto [entry, is_new] = frames_.try_emplace(frame, profile_.frames.size());
  if (is_new) profile_.frames.push_back(frame);
  return entry->second;
}

std::uint32_t ProfileBuilder::source(SourceFile file) {
  const auto [entry, is_new] = sources_.try_emplace(file.path, profile_.sources.size());
  if (is_new) profile_.sources.emplace_back();
  if (is_new || file.text) profile_.sources[entry->second] = std::move(file);
  return entry->second;
}

std::uint32_t ProfileBuilder::inlined_function(const FunctionInfo& function) {
  std::vector<FunctionInfo>& functions = profile_.inlined_functions;
  const std::uint32_t index = inlined_functions_(
      concat(function.module, '\0', function.raw_name, '\0', function.file, '\0', function.line.value_or(0)));
  if (index == functions.size()) {
    if (!function.file.empty()) source({.path = function.file});
    functions.push_back(function);
  }
  functions[index].inlining = std::max({functions[index].inlining, function.inlining, Inlining::inlined});
  return index;
}

InlineIndex ProfileBuilder::inlined_call(const InlinedCall& call) {
  const InlineIndex index =
      inlined_calls_(call_sites_(call_lines_(call.source, call.line), call.function), call.parent);
  if (index == profile_.inlined_calls.size()) profile_.inlined_calls.push_back(call);
  return index;
}

Thread& ProfileBuilder::add_thread(std::string name, Measures measures) {
  return profile_.threads.emplace_back(Thread{.name = std::move(name), .measures = measures});
}

PathIndex ProfileBuilder::add_path(const CallPath& path) {
  std::vector<CallPath>& paths = profile_.threads.back().paths;
  paths.push_back(path);
  return static_cast<PathIndex>(paths.size() - 1);
}

Profile ProfileBuilder::finish() && {
  sort_sources();
  note_missing_instructions();
  for (Thread& thread : profile_.threads) {
    sort_by(thread.samples, &Sample::start_ms);
    sort_by(thread.markers, &Marker::start_ms);
    sum_by_line(thread.lines);
  }
  return std::move(profile_);
}

void ProfileBuilder::sort_sources() {
  std::vector<SourceFile> sorted;
  std::vector<std::uint32_t> renumbered(sources_.size());
  for (const auto& [path, index] : sources_) {
    renumbered[index] = sorted.size();
    sorted.push_back(std::move(profile_.sources[index]));
  }
  profile_.sources = std::move(sorted);
  const auto renumber = [&renumbered](auto& place) { place.source = place.line == 0 ? 0 : renumbered[place.source]; };
  for (Thread& thread : profile_.threads) std::ranges::for_each(thread.lines, renumber);
  std::ranges::for_each(profile_.inlined_calls, renumber);
}

/// Scripts have no instructions, so a thread or a profile that ran nothing else lacks them.
void ProfileBuilder::note_missing_instructions() {
  bool any_script = false, any_wasm = false;
  for (Thread& thread : profile_.threads) {
    const auto ran = [&](FunctionKind kind) {
      return std::ranges::any_of(thread.paths, [&](const CallPath& path) {
        return profile_.functions[profile_.function_of(path)].kind == kind;
      });
    };
    const bool script = ran(FunctionKind::script), wasm = ran(FunctionKind::wasm);
    if (script && !wasm) thread.measures.instructions = Origin::absent;
    any_script |= script;
    any_wasm |= wasm;
  }
  if (profile_.mode != Mode::exact || !any_script || any_wasm) return;
  // Exact mode asks for instructions only where there are any.
  for (Capability& capability : profile_.capabilities) {
    if (capability.name == "instructions" && capability.state == CapabilityState::enabled) capability.requested = false;
  }
  deny_instructions(profile_, only_scripts_ran);
}

}  // namespace wasmscope
