#include <algorithm>
#include <span>
#include <unordered_map>

#include "formats/firefox.hpp"
#include "formats/firefox_schema.hpp"
#include "formats/json_writer.hpp"
#include "formats/session_report.hpp"
#include "profiler/error.hpp"

namespace wasmscope::formats {
namespace {

constexpr RawJson json_null{"null"};

/// Numbers distinct strings in the order of their first use. They must outlive it.
class Interner {
 public:
  std::size_t operator()(std::string_view text) {
    const auto [entry, is_new] = indices_.try_emplace(text, strings_.size());
    if (is_new) strings_.push_back(text);
    return entry->second;
  }
  const std::vector<std::string_view>& strings() const { return strings_; }

 private:
  std::unordered_map<std::string_view, std::size_t> indices_;
  std::vector<std::string_view> strings_;
};

/// A row of a thread's samples.
struct SampleRow {
  Microseconds since_previous;
  std::optional<std::size_t> stack;  // none while idle
  std::uint64_t weight = 0;
};

class FirefoxWriter {
 public:
  explicit FirefoxWriter(const Profile& profile) : profile_(profile) {}

  std::string write() && {
    json_.object([&] {
      // Each part collects what the next one lists: threads and tables fill the strings, samples move the end.
      json_.key("threads").array([&] { write_threads(); });
      json_.key("meta").object([&] { write_meta(); });
      json_.key("shared").object([&] { write_shared_tables(); });
      json_.field("libs", RawJson{"[]"});
      json_.field("counters", RawJson{"[]"});
    });
    return std::move(json_).finish();
  }

 private:
  /// Each of our threads is shown as a process, with a track for each kind of figure.
  void write_threads() {
    // The viewer wants one thread at least.
    if (profile_.threads.empty()) write_track({}, "Wall time", true, {});
    for (const Thread& thread : profile_.threads) {
      write_track(thread, "Wall time", true, time_rows(thread));
      if (profile_.mode == Mode::exact) {
        write_track(thread, "Instructions", false, count_rows(thread, &CallPath::self_instructions));
        write_track(thread, "Calls", false, count_rows(thread, &CallPath::calls));
      }
      first_stack_ += thread.paths.size();
      ++process_;
    }
  }

  std::vector<SampleRow> time_rows(const Thread& thread) {
    std::vector<SampleRow> rows;
    std::int64_t row_time = 0;
    const auto add_row = [&](std::int64_t time, std::optional<std::size_t> stack, std::int64_t weight) {
      rows.push_back({{time - row_time}, stack, static_cast<std::uint64_t>(weight)});
      row_time = time;
    };

    // Rounding the running total, not each duration, keeps the errors from adding up.
    double busy_ms = 0;
    std::int64_t busy = 0;
    std::int64_t end = 0;
    for (const Sample& sample : thread.samples) {
      std::int64_t start = Microseconds::from_ms(sample.start_ms).count;
      const bool follows_gap = start - end > 1;  // a gap of one may be the rounding's
      if (!follows_gap) start = end;
      // The stack chart draws a sample up to the next one.
      if (follows_gap && !rows.empty()) add_row(end, std::nullopt, 0);
      busy_ms += std::max(sample.duration_ms, 0.0);
      const std::int64_t duration = Microseconds::from_ms(busy_ms).count - busy;
      add_row(start, first_stack_ + sample.path, duration);
      busy += duration;
      end = start + duration;
    }
    if (!rows.empty()) add_row(end, std::nullopt, 0);
    last_sample_end_ = std::max(last_sample_end_, end);
    return rows;
  }

  /// Counts are known for the whole recording only, so they all stand at its start.
  std::vector<SampleRow> count_rows(const Thread& thread, std::uint64_t CallPath::* count) const {
    std::vector<SampleRow> rows;
    for (std::size_t path = 0; path < thread.paths.size(); ++path) {
      if (const std::uint64_t weight = thread.paths[path].*count) rows.push_back({{}, first_stack_ + path, weight});
    }
    return rows;
  }

  void write_track(const Thread& thread, std::string_view title, bool is_time, const std::vector<SampleRow>& rows) {
    json_.object([&] {
      json_.field("name", profile_.threads.size() > 1 ? concat(title, " (", thread.name, ")") : concat(title));
      json_.field("processName", profile_.name);
      json_.field("processType", "default");
      json_.field("pid", concat(process_));
      json_.field("tid", ++track_count_);
      json_.field("isMainThread", is_time);
      json_.field("showMarkersInTimeline", is_time);
      json_.field("processStartupTime", 0);
      json_.field("processShutdownTime", json_null);
      json_.field("registerTime", 0);
      json_.field("unregisterTime", json_null);
      json_.field("pausedRanges", RawJson{"[]"});
      write_table("samples", rows.size(), [&] {
        json_.field("weightType", is_time ? "tracing-ms" : "samples");
        json_.column("timeDeltas", rows, [](const SampleRow& row) { return row.since_previous; });
        json_.column("stack", rows, [](const SampleRow& row) { return row.stack; });
        json_.key("weight").array([&] {
          for (const SampleRow& row : rows) {
            is_time ? json_.value(Microseconds{static_cast<std::int64_t>(row.weight)}) : json_.value(row.weight);
          }
        });
      });
      write_markers(is_time ? std::span(thread.markers) : std::span<const Marker>());
    });
  }

  void write_markers(std::span<const Marker> markers) {
    write_table("markers", markers.size(), [&] {
      json_.column("name", markers, [&](const Marker& marker) { return strings_(marker.name); });
      json_.column("phase", markers, [](const Marker& marker) { return marker.end_ms ? 1 : 0; });
      json_.column("startTime", markers, [](const Marker& marker) { return Microseconds::from_ms(marker.start_ms); });
      json_.column("endTime", markers,
                   [](const Marker& marker) { return marker.end_ms.transform(Microseconds::from_ms); });
      json_.column("category", markers, [](const Marker& marker) {
        return std::to_underlying(marker.kind == MarkerKind::call ? FunctionKind::wasm : FunctionKind::synthetic);
      });
      json_.records("data", markers, [&](const Marker& marker) {
        json_.field("type", firefox::marker_types[std::to_underlying(marker.kind)]);
      });
    });
  }

  void write_meta() {
    json_.key("wasmscope").object([&] { write_own_meta(); });
    json_.field("preprocessedProfileVersion", firefox::processed_version);
    json_.field("version", 24);
    json_.field("product", profile_.name);
    json_.field("interval", profile_.interval_ms);
    json_.field("startTime", profile_.start_unix_ms);
    json_.field("profilingStartTime", 0);
    // The viewer drops whatever stands exactly at the end.
    json_.field("profilingEndTime",
                Microseconds{std::max(Microseconds::from_ms(profile_.duration_ms).count, last_sample_end_) + 1});
    json_.field("processType", 0);
    json_.field("stackwalk", 0);
    for (const char* flag : {"symbolicated", "symbolicationNotSupported", "usesOnlyOneStackType",
                             "sourceCodeIsNotOnSearchfox", "keepProfileThreadOrder"}) {
      json_.field(flag, true);
    }
    json_.key("initialVisibleThreads").array([&] {
      for (std::size_t track = 0; track < track_count_; ++track) json_.value(track);
    });
    json_.field("initialSelectedThreads", RawJson{"[0]"});
    json_.records("categories", firefox::categories, [&](const firefox::Category& category) {
      json_.field("name", category.name);
      json_.field("color", category.color);
      json_.field("subcategories", RawJson{R"(["Other"])"});
    });
    json_.records("markerSchema", firefox::marker_types, [&](std::string_view type) {
      json_.field("name", type);
      json_.field("display", RawJson{R"(["marker-chart","marker-table","timeline-overview"])"});
      json_.field("chartLabel", "{marker.name}");
      json_.field("tableLabel", type);
      json_.field("fields", RawJson{"[]"});
    });
    // The viewer's "Profile info" panel shows these.
    json_.key("extra").array([&] {
      if (profile_.warnings.empty()) return;
      json_.object([&] {
        json_.field("label", "wasmscope");
        json_.records("entries", profile_.warnings, [&](const std::string& warning) {
          json_.field("label", "Warning");
          json_.field("format", "string");
          json_.field("value", warning);
        });
      });
    });
  }

  /// What the Firefox Profiler's tables have no place for.
  void write_own_meta() {
    json_.field("version", firefox::format_version);
    json_.field("mode", firefox::mode_names[std::to_underlying(profile_.mode)]);
    json_.field("durationMs", Microseconds::from_ms(profile_.duration_ms));
    json_.records("threads", profile_.threads, [&](const Thread& thread) {
      json_.field("name", thread.name);
      json_.field("stacks", thread.paths.size());
    });
    write_table("functions", profile_.functions.size(), [&] {
      function_column("rawName", [&](const FunctionInfo& function) { return strings_(function.raw_name); });
      function_column("index", [](const FunctionInfo& function) { return function.index; });
    });
    write_session_report(json_, profile_);
  }

  void write_shared_tables() {
    write_function_tables();
    write_table("stackTable", first_stack_, [&] {
      path_column("frame", [](const CallPath& path, PathIndex) { return path.function; });
      path_column("prefixOffset", [](const CallPath& path, PathIndex index) {
        return path.parent == no_path ? 0 : index - path.parent;
      });
    });
    write_table("sourceLocationTable", 0, [&] { fill_columns({"source", "line", "column"}, 0, json_null); });
    write_table("nativeSymbols", 0,
                [&] { fill_columns({"libIndex", "address", "name", "functionSize"}, 0, json_null); });
    json_.column("stringArray", strings_.strings(), [](std::string_view text) { return text; });
  }

  void write_function_tables() {
    const std::size_t count = profile_.functions.size();
    Interner modules;
    Interner files;
    write_table("funcTable", count, [&] {
      function_column("name", [&](const FunctionInfo& function) { return strings_(function.name); });
      function_column("resource", [&](const FunctionInfo& function) {
        return function.module.empty() ? -1 : static_cast<std::int64_t>(modules(function.module));
      });
      function_column("source", [&](const FunctionInfo& function) {
        return function.file.empty() ? std::nullopt : std::optional(files(function.file));
      });
      function_column("lineNumber", [](const FunctionInfo& function) { return function.line; });
      fill_columns({"isJS", "relevantForJS"}, count, RawJson{"false"});
      fill_columns({"columnNumber", "originalLocation"}, count, json_null);
    });
    write_table("frameTable", count, [&] {
      function_column("func", [&](const FunctionInfo& function) { return &function - profile_.functions.data(); });
      function_column("category", [](const FunctionInfo& function) { return std::to_underlying(function.kind); });
      fill_columns({"subcategory", "inlineDepth"}, count, RawJson{"0"});
      fill_columns({"address"}, count, RawJson{"-1"});
      fill_columns({"line", "column", "nativeSymbol", "innerWindowID", "originalLocation"}, count, json_null);
    });

    const auto intern = [&](std::string_view text) { return strings_(text); };
    const std::size_t module_count = modules.strings().size();
    write_table("resourceTable", module_count, [&] {
      json_.column("name", modules.strings(), intern);
      fill_columns({"type"}, module_count, RawJson{"0"});
      fill_columns({"lib", "host"}, module_count, json_null);
    });
    const std::size_t file_count = files.strings().size();
    write_table("sources", file_count, [&] {
      json_.column("filename", files.strings(), intern);
      fill_columns({"startLine", "startColumn"}, file_count, RawJson{"1"});
      fill_columns({"id", "sourceMapURL", "content"}, file_count, json_null);
    });
  }

  void write_table(std::string_view name, std::size_t length, const auto& write_columns) {
    json_.key(name).object([&] {
      json_.field("length", length);
      write_columns();
    });
  }
  void fill_columns(std::initializer_list<std::string_view> names, std::size_t length, RawJson cell) {
    for (const std::string_view name : names) json_.constant_column(name, length, cell);
  }
  void function_column(std::string_view name, const auto& cell) { json_.column(name, profile_.functions, cell); }
  void path_column(std::string_view name, const auto& cell) {
    json_.key(name).array([&] {
      for (const Thread& thread : profile_.threads) {
        for (PathIndex index = 0; index < thread.paths.size(); ++index) json_.value(cell(thread.paths[index], index));
      }
    });
  }

  const Profile& profile_;
  JsonWriter json_;
  Interner strings_;
  std::size_t process_ = 1;
  std::size_t track_count_ = 0;
  std::size_t first_stack_ = 0;  // of the thread being written; at the end, the number of stacks
  std::int64_t last_sample_end_ = 0;
};

}  // namespace

std::string write_firefox(const Profile& profile) { return FirefoxWriter(profile).write(); }

}  // namespace wasmscope::formats
