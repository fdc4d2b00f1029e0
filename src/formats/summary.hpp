#pragma once

#include <cstdint>
#include <string>

#include "formats/json_writer.hpp"
#include "profile/figures.hpp"

namespace wasmscope::formats {

// A figure that wasn't measured is absent: `calls` and instructions in sample mode, an import's
// instructions, and bytes without memory profiling. So are an unknown `index`, `file` and `line`.
//
// Given a profile with_inlines(), these list its inlined functions too: see `Inlining` in js/reports.ts.

/// A node's totals are those of the nodes below it. An inlined function's may be no more than lower bounds.
enum class Row : std::uint8_t { function, node };
/// The fields that functions and nodes share.
void write_figures(JsonWriter& json, Row row, Measures measures, const FunctionInfo& function, const Figures& figures);

/// The JSON behind `profile.summary()` and `report --json`: functions, hottest first, and the session's report.
///
///     {"functions": [{"id", "module", "index", "name", "shortName", "rawName", "file", "line",
///                     "calls", "selfInstructions", "totalInstructions", "selfMs", "totalMs",
///                     "allocatedBytes", "retainedBytes"}],
///      "peakBytes", "partial", "counters": [{"name", "value"}],
///      "endings": [{"program", "kind", "status", "cause", "runs"}],
///      "capabilities": [{"name", "state", "requested", "reason"}], "artifacts": [{"name", "path"}], "warnings": []}
std::string write_summary(const Profile& profile);

/// The JSON behind `profile.tree()`: every call path with its figures. It is flat, as a path may be deeper than a
/// JSON parser nests.
///
///     {"nodes": [{"parent", "function", "name",
///                 "calls", "selfInstructions", "totalInstructions", "selfMs", "totalMs", "allocatedBytes",
///                 "retainedBytes"}]}
///
/// `parent` is the index of an earlier node, or null for a root. `function` is an `id` of the summary.
std::string write_tree(const Profile& profile);

/// The JSON behind `profile.samples()`, in time order. `node` is an index into the tree's nodes.
///
///     {"threads": [{"name", "samples": [{"startMs", "durationMs", "node"}],
///                   "markers": [{"kind", "name", "startMs", "endMs"}]}]}
std::string write_samples(const Profile& profile);

}  // namespace wasmscope::formats
