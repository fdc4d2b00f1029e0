#include "formats/reader/cpu_profile.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_map>

#include "base/error.hpp"
#include "base/interner.hpp"
#include "base/ordering.hpp"
#include "profile/builder.hpp"
#include "profile/warnings.hpp"
#include "runtime/symbols/demangle/demangle.hpp"

namespace wasmscope::formats {
namespace {

/// As src/js/record/driver.ts marks the frames of the script that records a thread.
constexpr std::string_view own_script = "wasmscope:agent";

std::optional<std::uint32_t> number_between(std::string_view text, std::string_view before, std::string_view after) {
  if (!text.starts_with(before)) return std::nullopt;
  std::uint32_t number = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data() + before.size(), last, number);
  return error == std::errc() && std::string_view(end, last) == after ? std::optional(number) : std::nullopt;
}

std::string_view file_name_in(std::string_view url) {
  url = url.substr(0, url.find_first_of("?#"));
  return url.substr(url.rfind('/') + 1);
}

struct CallFrame {
  std::string_view name;
  std::string_view url;
  double line = -1;  // these two count from 0. In WebAssembly the column is the offset of the function's body
  double column = -1;

  bool is_wasm() const {
    return url.starts_with("wasm://") ||
           (line == 0 && (file_name_in(url).ends_with(".wasm") || name.starts_with("wasm-function[")));
  }
  bool is_unnamed() const { return name.starts_with("wasm-function[") || name.starts_with("$func"); }
  /// These carry a module's URL and some function's offset.
  bool is_wrapper() const { return name.contains("js-to-wasm") || name.contains("wasm-to-js"); }
  bool is_nothing() const { return url.empty() && (name == "(root)" || name == "(program)" || name == "(idle)"); }
};

FunctionInfo describe_wasm(const CallFrame& frame) {
  FunctionInfo function{.raw_name = std::string(frame.name), .module = std::string(file_name_in(frame.url))};
  if (const auto import = number_between(frame.name, import_name_start, "]")) {
    function.kind = FunctionKind::import;
    function.index = import;
  } else if (const auto unnamed = number_between(frame.name, "$func", "")) {
    function.index = unnamed;
    function.raw_name = concat("wasm-function[", *function.index, "]");
  } else {
    function.index = number_between(frame.name, "wasm-function[", "]");
  }
  function.name = symbols::demangle(function.raw_name);
  return function;
}

FunctionInfo describe_frame(const CallFrame& frame) {
  if (frame.is_wasm()) return describe_wasm(frame);
  if (frame.name == collector_name && frame.url.empty()) return synthetic_function(collector_name);
  const std::string name(frame.name.empty() ? "(anonymous)" : frame.name);
  const bool has_line = !frame.url.empty() && frame.line >= 0 && frame.line < 1e9;
  return {.name = name,
          .raw_name = name,
          .module = std::string(file_name_in(frame.url)),
          .file = std::string(frame.url),
          .line = has_line ? std::optional(static_cast<std::uint32_t>(frame.line) + 1) : std::nullopt,
          .kind = FunctionKind::javascript};
}

class CpuProfileReader {
 public:
  explicit CpuProfileReader(const JsonField& root) : root_(root), listed_(root["nodes"]), nodes_(listed_.size()) {}

  Profile read() && {
    if (!root_.has("samples")) throw Error("this .cpuprofile has only hit counts, and no samples");
    link_nodes();
    find_go();
    Thread& thread = builder_.add_thread("main", {.time = Origin::engine});
    const std::vector<Tick> ticks = read_ticks();
    Profile& profile = builder_.profile();
    profile.mode = Mode::sample;
    profile.duration_ms = std::max((root_["endTime"].number() - root_["startTime"].number()) / 1000,
                                   ticks.empty() ? 0 : ticks.back().at_ms);
    std::vector<double> spacings;
    for (std::size_t index = 0; index < ticks.size(); ++index) {
      const double end_ms = index + 1 < ticks.size() ? ticks[index + 1].at_ms : profile.duration_ms;
      spacings.push_back(end_ms - ticks[index].at_ms);
      if (nodes_[ticks[index].node].is_own || spacings.back() <= 0) continue;
      const PathIndex path = path_of(ticks[index].node);
      if (path != no_path) thread.samples.push_back({ticks[index].at_ms, spacings.back(), path});
    }
    std::ranges::sort(spacings);
    if (!spacings.empty()) profile.interval_ms = std::max(spacings[spacings.size() / 2], 0.01);
    const char* const only_time = "the engine's sampler measures only time";
    profile.capabilities = {{.name = "sampling", .state = CapabilityState::enabled, .requested = true},
                            {.name = "instructions", .reason = only_time},
                            {.name = "lines", .reason = only_time},
                            {.name = "memory", .reason = only_time},
                            {.name = "timer", .state = CapabilityState::enabled}};
    go_warnings_.append_to(profile.warnings);
    return std::move(builder_).finish();
  }

 private:
  static constexpr std::size_t no_node = -1;

  struct Node {
    std::size_t parent = no_node;
    std::size_t caller = no_node;  // the same, past any wrapper
    CallFrame frame;
    bool is_own = false;  // its time is the profiler's
    bool resumes_go = false;
    std::optional<PathIndex> path;
  };
  struct Tick {
    double at_ms;
    std::size_t node;
  };

  std::size_t node_with(const JsonField& id) const {
    const auto found = by_id_.find(id.count());
    if (found == by_id_.end()) id.fail("names no node");
    return found->second;
  }

  void link_nodes() {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      const JsonField node = listed_[index];
      const JsonField frame = node["callFrame"];
      const auto place = [&frame](const char* key) { return frame.has(key) ? frame[key].number() : -1; };
      nodes_[index].frame = {frame["functionName"].text(), frame.has("url") ? frame["url"].text() : "",
                             place("lineNumber"), place("columnNumber")};
      by_id_.emplace(node["id"].count(), index);
    }
    std::vector<std::vector<std::size_t>> children(nodes_.size());
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      const JsonField node = listed_[index];
      if (node.has("parent")) nodes_[index].parent = node_with(node["parent"]);
      if (!node.has("children")) continue;
      const JsonField ids = node["children"];
      for (std::size_t child = 0; child < ids.size(); ++child) nodes_[node_with(ids[child])].parent = index;
    }
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      (nodes_[index].parent == no_node ? order : children[nodes_[index].parent]).push_back(index);
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
      Node& node = nodes_[order[next]];
      const bool is_hosts = node.frame.url.empty() || node.frame.url.starts_with("node:");
      node.is_own = node.frame.url == own_script || (is_hosts && node.parent != no_node && nodes_[node.parent].is_own);
      const bool is_wrapped = node.parent != no_node && nodes_[node.parent].frame.is_wrapper();
      node.caller = is_wrapped ? nodes_[node.parent].caller : node.parent;
      order.append_range(children[order[next]]);
    }
    if (order.size() != nodes_.size()) listed_.fail("has a node that is its own caller");
  }

  /// V8 may list them a little out of order.
  std::vector<Tick> read_ticks() const {
    const JsonField samples = root_["samples"], deltas = root_["timeDeltas"];
    if (deltas.size() != samples.size()) deltas.fail("has another length than the samples");
    std::vector<Tick> ticks;
    double at_ms = 0;
    for (std::size_t index = 0; index < samples.size(); ++index) {
      at_ms += deltas[index].number() / 1000;
      if (!(at_ms < 1e12)) deltas[index].fail("is out of range");
      ticks.push_back({std::max(at_ms, 0.0), node_with(samples[index])});
    }
    sort_by(ticks, &Tick::at_ms);
    return ticks;
  }

  /// Paths are made only for the nodes that have time, and their callers.
  PathIndex path_of(std::size_t index) {
    std::vector<std::size_t> unknown;
    for (; index != no_node && !nodes_[index].path; index = nodes_[index].parent) unknown.push_back(index);
    PathIndex path = index == no_node ? no_path : nodes_[index].path.value_or(no_path);
    for (; !unknown.empty(); unknown.pop_back()) {
      Node& node = nodes_[unknown.back()];
      if (!node.frame.is_nothing() && !node.frame.is_wrapper() && node.frame.url != own_script) {
        if (node.frame.is_wasm() && node.caller != no_node && nodes_[node.caller].resumes_go) {
          path = child(path, unseen_callers_in(node.frame.url));
        }
        path = child(path, frame_of(node.frame));
      }
      node.path = path;
    }
    return path;
  }

  PathIndex child(PathIndex parent, FrameIndex frame) {
    const std::size_t known = paths_.pairs().size();
    const PathIndex path = paths_(parent, frame);
    if (path == known) builder_.add_path({parent, frame});
    return path;
  }

  /// Go resumes a goroutine's innermost function straight from a trampoline. A stripped build is known only by the
  /// functions of its glue, and there the export stands for that.
  void find_go() {
    static constexpr std::array<std::string_view, 5> imports = {"runtime.wasmWrite", "runtime.nanotime1",
                                                                "runtime.resetMemoryDataView",
                                                                "runtime.scheduleTimeoutEvent", "runtime.wasmExit"};
    Interner stripped;
    for (const Node& node : nodes_) {
      if (node.caller == no_node) continue;
      const CallFrame &callee = node.frame, &caller = nodes_[node.caller].frame;
      const bool is_entry = caller.name == "_resume" || (caller.name == "run" && caller.url.contains("wasm_exec"));
      const bool is_import = std::ranges::contains(imports, callee.name) || callee.name.starts_with("syscall/js.");
      if (is_entry && callee.is_unnamed()) stripped(callee.url);
      if (is_import && caller.is_unnamed()) stripped(caller.url);
    }
    for (Node& node : nodes_) {
      const bool is_export = node.caller != no_node && nodes_[node.caller].frame.url != node.frame.url;
      node.resumes_go = node.frame.name.starts_with(go_trampoline_name) || (is_export && stripped.has(node.frame.url));
    }
  }

  FrameIndex unseen_callers_in(std::string_view url) {
    const auto [entry, is_new] = frames_.try_emplace(std::string(url));
    if (!is_new) return entry->second;
    FunctionInfo function = synthetic_function(unseen_callers_name);
    function.module = file_name_in(url);
    go_warnings_.add(concat(function.module, unseen_callers_warning));
    return entry->second = builder_.frame({builder_.add_function(std::move(function))});
  }

  FrameIndex frame_of(const CallFrame& frame) {
    const auto line = static_cast<std::int64_t>(std::clamp(frame.line, -1.0, 4e9));
    const auto column = static_cast<std::int64_t>(std::clamp(frame.column, -1.0, 4e9));
    const auto [entry, is_new] = frames_.try_emplace(concat(frame.url, '\0', line, ' ', column, ' ', frame.name));
    if (!is_new) return entry->second;
    const bool has_offset = frame.is_wasm() && column >= 0;
    return entry->second = builder_.frame({builder_.add_function(describe_frame(frame)),
                                           has_offset ? std::optional<std::uint32_t>(column) : std::nullopt});
  }

  const JsonField& root_;
  const JsonField listed_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, std::size_t> by_id_;
  std::unordered_map<std::string, FrameIndex> frames_;
  PairInterner paths_;
  Warnings go_warnings_;
  ProfileBuilder builder_;
};

}  // namespace

Profile read_cpu_profile(const JsonField& root) { return CpuProfileReader(root).read(); }

}  // namespace wasmscope::formats
