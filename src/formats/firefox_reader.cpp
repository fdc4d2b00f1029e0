#include <nlohmann/json.hpp>

#include "formats/firefox.hpp"
#include "formats/firefox_schema.hpp"
#include "formats/json_field.hpp"
#include "formats/session_report.hpp"
#include "profiler/error.hpp"

namespace wasmscope::formats {
namespace {

nlohmann::json parse_profile_json(std::string_view text) {
  if (text.empty()) throw Error("not a wasmscope profile: the file is empty");
  if (text.starts_with(std::string_view("\0asm", 4))) throw Error("this is a WebAssembly module, not a profile");
  try {
    return nlohmann::json::parse(text.data(), text.data() + text.size());
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte > text.size()) throw Error("the profile is truncated: its JSON breaks off at byte ", text.size());
    throw Error("not a wasmscope profile: it is not valid JSON, in UTF-8, at byte ", error.byte - 1);
  } catch (const nlohmann::json::out_of_range&) {
    throw Error("the profile is damaged: it holds a number that is too large");
  }
}

void check_profile_version(const JsonField& root) {
  if (!root.has("meta") || !root["meta"].has("wasmscope")) {
    throw Error("not a wasmscope profile: this JSON was written by another program");
  }
  const std::uint64_t version = root["meta"]["wasmscope"]["version"].count();
  if (version > firefox::format_version) {
    throw Error("the profile is from a newer wasmscope: it has format version ", version,
                ", and this release reads up to ", firefox::format_version);
  }
  if (root["meta"]["preprocessedProfileVersion"].count() != firefox::processed_version) {
    throw Error("the Firefox Profiler has converted this profile: use the file that wasmscope wrote");
  }
}

/// Checks the bound (31 years) that keeps sums of microseconds exact.
double read_ms(const JsonField& field) {
  const double ms = field.number();
  if (std::abs(ms) > 1e12) field.fail("is out of range");
  return ms;
}

std::int64_t read_duration_us(const JsonField& field) {
  const double ms = read_ms(field);
  if (ms < 0) field.fail("is negative");
  return Microseconds::from_ms(ms).count;
}

std::optional<std::uint32_t> read_optional_u32(const JsonField& field) {
  if (field.is_null()) return std::nullopt;
  return field.index_below(std::uint64_t{1} << 32);
}

class FirefoxReader {
 public:
  explicit FirefoxReader(const JsonField& root)
      : meta_(root["meta"]),
        own_(meta_["wasmscope"]),
        shared_(root["shared"]),
        strings_(shared_["stringArray"]),
        tracks_(root["threads"]) {}

  Profile read() && {
    profile_.name = meta_["product"].text();
    profile_.mode = static_cast<Mode>(own_["mode"].one_of(firefox::mode_names));
    profile_.interval_ms = read_ms(meta_["interval"]);
    profile_.start_unix_ms = meta_["startTime"].number();
    profile_.duration_ms = read_ms(own_["durationMs"]);
    read_functions();
    read_frames();
    read_threads();
    read_session_report();
    return std::move(profile_);
  }

 private:
  /// The item of `array` that `index` points to.
  static JsonField follow(const JsonField& array, const JsonField& index) {
    return array[index.index_below(array.size())];
  }
  const std::string& string_at(const JsonField& index) const { return follow(strings_, index).text(); }

  void read_functions() {
    const JsonField table = shared_["funcTable"];
    const JsonField own_table = own_["functions"];
    const JsonField resource_table = shared_["resourceTable"];
    const JsonField source_table = shared_["sources"];
    const JsonField names = table.column("name");
    const JsonField resources = table.column("resource");
    const JsonField sources = table.column("source");
    const JsonField lines = table.column("lineNumber");
    const JsonField raw_names = own_table.column("rawName");
    const JsonField indices = own_table.column("index");
    const JsonField modules = resource_table.column("name");
    const JsonField files = source_table.column("filename");
    if (raw_names.size() != names.size()) own_table.fail("is not as long as shared.funcTable");

    profile_.functions.resize(names.size());
    for (std::size_t row = 0; row < names.size(); ++row) {
      FunctionInfo& function = profile_.functions[row];
      function.name = string_at(names[row]);
      function.raw_name = string_at(raw_names[row]);
      function.index = read_optional_u32(indices[row]);
      function.line = read_optional_u32(lines[row]);
      if (resources[row].number() != -1) function.module = string_at(follow(modules, resources[row]));
      if (!sources[row].is_null()) function.file = string_at(follow(files, sources[row]));
    }
  }

  void read_frames() {
    const JsonField table = shared_["frameTable"];
    const JsonField functions = table.column("func");
    const JsonField categories = table.column("category");
    for (std::size_t row = 0; row < functions.size(); ++row) {
      const std::size_t function = functions[row].index_below(profile_.functions.size());
      frame_functions_.push_back(function);
      profile_.functions[function].kind =
          static_cast<FunctionKind>(categories[row].index_below(firefox::categories.size()));
    }
  }

  void read_threads() {
    const JsonField threads = own_["threads"];
    const JsonField stack_table = shared_["stackTable"];
    const JsonField frames = stack_table.column("frame");
    const JsonField prefix_offsets = stack_table.column("prefixOffset");
    std::size_t track = 0;
    for (std::size_t index = 0; index < threads.size(); ++index) {
      Thread& thread = profile_.threads.emplace_back();
      thread.name = threads[index]["name"].text();
      thread.paths.resize(threads[index]["stacks"].index_below(frames.size() - first_stack_ + 1));
      for (PathIndex path = 0; path < thread.paths.size(); ++path) {
        const std::size_t offset = prefix_offsets[first_stack_ + path].index_below(path + 1);
        thread.paths[path].parent = offset == 0 ? no_path : path - offset;
        thread.paths[path].function =
            frame_functions_[frames[first_stack_ + path].index_below(frame_functions_.size())];
      }

      read_samples(tracks_[track]["samples"], thread);
      read_markers(tracks_[track++]["markers"], thread);
      if (profile_.mode == Mode::exact) {
        read_counts(tracks_[track++]["samples"], thread, &CallPath::self_instructions);
        read_counts(tracks_[track++]["samples"], thread, &CallPath::calls);
      }
      first_stack_ += thread.paths.size();
    }
    if (first_stack_ != frames.size()) stack_table.fail("has stacks that belong to no thread");
  }

  PathIndex read_path(const JsonField& stack, const Thread& thread) const {
    const std::size_t index = stack.index_below(first_stack_ + thread.paths.size());
    if (index < first_stack_) stack.fail("belongs to another thread");
    return index - first_stack_;
  }

  void read_samples(const JsonField& table, Thread& thread) const {
    const JsonField deltas = table.column("timeDeltas");
    const JsonField stacks = table.column("stack");
    const JsonField weights = table.column("weight");
    std::int64_t time = 0;
    std::int64_t previous_end = 0;
    for (std::size_t row = 0; row < stacks.size(); ++row) {
      time += read_duration_us(deltas[row]);
      if (time > 1'000'000'000'000'000) deltas[row].fail("is out of range");
      if (stacks[row].is_null()) continue;
      if (time < previous_end) deltas[row].fail("makes two samples overlap");
      const std::int64_t duration = read_duration_us(weights[row]);
      thread.samples.push_back({.start_ms = static_cast<double>(time) / 1000,
                                .duration_ms = static_cast<double>(duration) / 1000,
                                .path = read_path(stacks[row], thread)});
      previous_end = time + duration;
    }
  }

  void read_counts(const JsonField& table, Thread& thread, std::uint64_t CallPath::* count) const {
    const JsonField stacks = table.column("stack");
    const JsonField weights = table.column("weight");
    for (std::size_t row = 0; row < stacks.size(); ++row) {
      thread.paths[read_path(stacks[row], thread)].*count += weights[row].count();
    }
  }

  void read_markers(const JsonField& table, Thread& thread) const {
    const JsonField names = table.column("name");
    const JsonField starts = table.column("startTime");
    const JsonField ends = table.column("endTime");
    const JsonField data = table.column("data");
    for (std::size_t row = 0; row < names.size(); ++row) {
      thread.markers.push_back({.kind = static_cast<MarkerKind>(data[row]["type"].one_of(firefox::marker_types)),
                                .name = string_at(names[row]),
                                .start_ms = read_ms(starts[row]),
                                .end_ms = ends[row].is_null() ? std::nullopt : std::optional(read_ms(ends[row]))});
    }
  }

  void read_session_report() {
    const JsonField capabilities = own_["capabilities"];
    for (std::size_t row = 0; row < capabilities.size(); ++row) {
      const JsonField item = capabilities[row];
      profile_.capabilities.push_back(
          {.name = item["name"].text(),
           .state = static_cast<CapabilityState>(item["state"].one_of(capability_state_names)),
           .requested = item["requested"].boolean(),
           .reason = item["reason"].text()});
    }
    const JsonField artifacts = own_["artifacts"];
    for (std::size_t row = 0; row < artifacts.size(); ++row) {
      profile_.artifacts.push_back({.name = artifacts[row]["name"].text(), .path = artifacts[row]["path"].text()});
    }
    const JsonField warnings = own_["warnings"];
    for (std::size_t row = 0; row < warnings.size(); ++row) profile_.warnings.push_back(warnings[row].text());
  }

  const JsonField meta_;
  const JsonField own_;
  const JsonField shared_;
  const JsonField strings_;
  const JsonField tracks_;
  Profile profile_;
  std::vector<std::uint32_t> frame_functions_;
  std::size_t first_stack_ = 0;  // of the thread being read
};

}  // namespace

Profile read_firefox(std::string_view json) {
  const nlohmann::json document = parse_profile_json(json);
  const JsonField root(document);
  check_profile_version(root);
  return FirefoxReader(root).read();
}

}  // namespace wasmscope::formats
