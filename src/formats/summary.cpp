#include "formats/summary.hpp"

#include <array>

#include "base/interner.hpp"
#include "formats/json_writer.hpp"
#include "formats/session_report.hpp"
#include "profile/endings.hpp"
#include "profile/figures.hpp"
#include "profile/inlining.hpp"
#include "profile/short_names.hpp"

namespace wasmscope::formats {
namespace {

/// For each function, what was measured on any thread that ran it.
std::vector<Measures> measures_by_function(const Profile& profile) {
  std::vector<Measures> measures(profile.functions.size());
  for (const Thread& thread : profile.threads) {
    for (const CallPath& path : thread.paths) {
      for (const auto measure : {&Measures::calls, &Measures::instructions, &Measures::bytes}) {
        if (thread.measures.has(measure)) measures[profile.function_of(path)].*measure = thread.measures.*measure;
      }
      measures[profile.function_of(path)].lacks_frees |= thread.measures.lacks_frees;
    }
  }
  return measures;
}

/// The thread with one path for each chain of functions: their offsets and lines are merged.
Thread by_function(const Profile& profile, const Thread& thread) {
  Thread merged{.measures = thread.measures, .samples = thread.samples};
  PairInterner known;
  std::vector<PathIndex> merged_of;
  for (const CallPath& path : thread.paths) {
    const PathIndex parent = path.parent == no_path ? no_path : merged_of[path.parent];
    merged_of.push_back(known(parent, profile.function_of(path)));
    if (merged_of.back() == merged.paths.size()) merged.paths.push_back({parent, path.frame});
    CallPath& sum = merged.paths[merged_of.back()];
    sum.calls += path.calls;
    sum.self_instructions += path.self_instructions;
    sum.allocated_bytes += path.allocated_bytes;
    sum.retained_bytes += path.retained_bytes;
  }
  for (Sample& sample : merged.samples) sample.path = merged_of[sample.path];
  return merged;
}

/// Writes `{key: [...]}`, with the items that `write(json, thread, merged, first_node)` writes for each thread.
std::string write_by_thread(const Profile& profile, std::string_view key, const auto& write) {
  JsonWriter json;
  json.object([&] {
    json.key(key).array([&] {
      std::size_t first_node = 0;
      for (const Thread& thread : profile.threads) {
        const Thread merged = by_function(profile, thread);
        write(json, thread, merged, first_node);
        first_node += merged.paths.size();
      }
    });
  });
  return std::move(json).finish();
}

}  // namespace

void write_figures(JsonWriter& json, Row row, Measures measures, const FunctionInfo& function, const Figures& figures) {
  const bool is_partly_placed = function.inlining == Inlining::partly_placed;
  if (function.is_inlined()) {
    json.field("inlined", true);
    if (function.has_partial_totals()) json.field(is_partly_placed ? "partlyPlaced" : "sharesCallees", true);
  } else if (measures.has(&Measures::calls) && has_calls(function.kind)) {
    json.field("calls", figures.calls);
  }
  // An import or a script has instructions only where it called back into the program.
  const bool counted = measures.has(&Measures::instructions) && has_instructions(function.kind);
  if (counted || figures.self_instructions > 0) {
    json.field(is_partly_placed && row == Row::function ? "minSelfInstructions" : "selfInstructions",
               figures.self_instructions);
  }
  if (counted || figures.total_instructions > 0) {
    const bool is_bound = figures.may_be_unseen || (function.has_partial_totals() && row == Row::function);
    json.field(is_bound ? "minTotalInstructions" : "totalInstructions", figures.total_instructions);
  }
  if (!function.is_inlined()) json.field("selfMs", Microseconds::from_ms(figures.self_ms));
  if (!function.is_inlined() || row == Row::node) {
    json.field(figures.may_be_unseen ? "minTotalMs" : "totalMs", Microseconds::from_ms(figures.total_ms));
  }
  if (measures.has(&Measures::bytes)) json.field("allocatedBytes", figures.allocated_bytes);
  if (measures.has_live_bytes()) json.field("retainedBytes", figures.retained_bytes);
}

std::string write_summary(const Profile& profile) {
  const std::vector<Figures> figures = function_figures(profile);
  std::vector<Measures> measures = measures_by_function(profile);
  bool has_unplaced_bytes = false;
  for (std::size_t id = 0; id < figures.size(); ++id) {
    has_unplaced_bytes |= figures[id].allocated_bytes != 0 && is_unplaced_code(profile.functions[id]);
  }
  const std::vector<std::string> shortened = short_names(profile.functions);
  JsonWriter json;
  json.object([&] {
    json.records("functions", hottest_first(profile, figures), [&](std::uint32_t id) {
      const FunctionInfo& function = profile.functions[id];
      json.field("id", id);
      json.field("module", function.module);
      if (function.index) json.field("index", function.index);
      json.field("name", function.name);
      if (shortened[id] != function.name) json.field("shortName", shortened[id]);
      json.field("rawName", function.raw_name);
      if (!function.file.empty()) json.field("file", function.file);
      if (function.line) json.field("line", function.line);
      if (has_unplaced_bytes && function.inlining == Inlining::partly_placed) measures[id].bytes = Origin::absent;
      write_figures(json, Row::function, measures[id], function, figures[id]);
    });
    if (!profile.inlined_calls.empty() || lists_inlined(profile)) json.field("hasInlines", true);
    if (profile.has_live_bytes()) json.field("peakBytes", peak_bytes(profile));
    if (const std::string cause = why_partial(profile); !cause.empty()) json.field("partial", cause);
    write_session_report(json, profile);
  });
  return std::move(json).finish();
}

std::string write_tree(const Profile& profile) {
  return write_by_thread(
      profile, "nodes", [&](JsonWriter& json, const Thread&, const Thread& merged, std::size_t first_node) {
        const std::vector<Figures> figures = path_figures(merged);
        const std::vector<bool> is_counted = find_counted_paths(profile, merged);
        for (std::size_t index = 0; index < figures.size(); ++index) {
          const CallPath& path = merged.paths[index];
          const std::uint32_t function = profile.function_of(path);
          json.object([&] {
            json.field("parent", path.parent == no_path ? std::nullopt : std::optional(first_node + path.parent));
            json.field("function", function);
            json.field("name", profile.functions[function].name);
            write_figures(json, Row::node, is_counted[index] ? merged.measures : Measures{},
                          profile.functions[function], figures[index]);
          });
        }
      });
}

std::string write_samples(const Profile& profile) {
  static constexpr std::array<std::string_view, 4> marker_kinds = {"profiler", "mark", "call", "trap"};
  return write_by_thread(
      profile, "threads", [](JsonWriter& json, const Thread& thread, const Thread& merged, std::size_t first_node) {
        json.object([&] {
          json.field("name", thread.name);
          json.field("firstNode", first_node);
          json.records("heap", thread.heap, [&](const HeapSample& sample) {
            json.field("startMs", Microseconds::from_ms(sample.time_ms));
            json.field("liveBytes", sample.live_bytes);
          });
          json.records("samples", merged.samples, [&](const Sample& sample) {
            // Rounding both edges keeps neighbours from overlapping.
            const Microseconds start = Microseconds::from_ms(sample.start_ms);
            json.field("startMs", start);
            json.field("durationMs",
                       Microseconds{Microseconds::from_ms(sample.start_ms + sample.duration_ms).count - start.count});
            json.field("node", first_node + sample.path);
          });
          json.records("markers", thread.markers, [&](const Marker& marker) {
            json.field("kind", marker_kinds[std::to_underlying(marker.kind)]);
            json.field("name", marker.name);
            json.field("startMs", Microseconds::from_ms(marker.start_ms));
            if (marker.end_ms) json.field("endMs", Microseconds::from_ms(*marker.end_ms));
          });
        });
      });
}

}  // namespace wasmscope::formats
