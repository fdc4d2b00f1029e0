// Binds the Recorder, its spans and its finished profiles.

#include <emscripten/bind.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "formats/exports.hpp"
#include "formats/firefox.hpp"
#include "formats/line_summary.hpp"
#include "formats/summary.hpp"
#include "js/bindings/interop.hpp"
#include "profile/endings.hpp"
#include "profile/inlining.hpp"
#include "profile/merge.hpp"
#include "profile/short_names.hpp"
#include "recorder/requirements.hpp"

namespace wasmscope::js {
namespace {

/// Hands each batch over in one call, as four numbers a span. devtools.ts reads them.
class JsSpanSink final : public SpanSink {
 public:
  explicit JsSpanSink(val on_spans) : on_spans_(std::move(on_spans)) {}

  void emit(std::span<const Span> spans) override {
    std::vector<double> numbers;
    numbers.reserve(spans.size() * 4);
    for (const Span& span : spans) {
      const int flags = (span.timed ? 1 : 0) | (span.continued ? 2 : 0) | (span.continues ? 4 : 0);
      numbers.insert(numbers.end(),
                     {static_cast<double>(span.function), span.start_ms, span.end_ms, static_cast<double>(flags)});
    }
    // A copy, because the callback asks for names, which may grow our memory.
    on_spans_(view_of<double>(numbers).call<val>("slice"));
  }

 private:
  val on_spans_;
};

std::unique_ptr<JsSpanSink> span_sink;
Requirements requirements;
std::vector<Ending> endings;  // in the running profile
/// A run's number is its place here, which is `running` only while the run is under way.
std::vector<Ending> runs;

val to_js(Profile profile) {
  profile.endings = endings;
  for (const Ending& run : runs) {
    if (run.kind == Ending::Kind::running) add_ending(profile.endings, run);
  }
  requirements.complete(profile.capabilities);
  return val(std::make_unique<Profile>(std::move(profile)));
}

std::vector<Capability> to_capabilities(const val& array) {
  std::vector<Capability> capabilities(array["length"].as<std::size_t>());
  for (std::size_t i = 0; i < capabilities.size(); ++i) {
    Capability& capability = capabilities[i];
    capability.name = array[i]["name"].as<std::string>();
    capability.reason = array[i]["whyUnavailable"].as<std::string>();
    capability.state = capability.reason.empty() ? CapabilityState::enabled : CapabilityState::unavailable;
  }
  return capabilities;
}

val start_profile(const val& options) {
  return guarded([&] {
    const val on_spans = options["onSpans"];
    const val on_progress = options["onProgress"];
    auto sink = on_spans.isUndefined() ? nullptr : std::make_unique<JsSpanSink>(on_spans);
    ProfileOptions profile{
        .mode = options["mode"].as<std::string>() == "sample" ? Mode::sample : Mode::exact,
        .interval_ms = options["intervalMs"].as<double>(),
        .include = to_strings(options["include"]),
        .exclude = to_strings(options["exclude"]),
        .trace = to_strings(options["trace"]),
        .lines = options["lines"].isUndefined() ? std::nullopt : std::optional(options["lines"].isTrue()),
        .coverage = options["coverage"].isTrue(),
        .memory = options["memory"].as<bool>(),
        .allocators = to_strings(options["allocators"]),
        .spans = sink.get(),
        // NOLINTBEGIN(performance-no-int-to-ptr): a function pointer is an index into our table
        .read_timer = reinterpret_cast<ReadTimer>(options["readTimer"].as<std::uintptr_t>()),
        .move_position = reinterpret_cast<MovePosition>(options["movePosition"].as<std::uintptr_t>()),
        // NOLINTEND(performance-no-int-to-ptr)
        .on_progress = on_progress.isUndefined() ? nullptr : std::function<void()>([on_progress] { on_progress(); }),
    };
    if (const char* refusal = recorder().why_not_start(profile)) return js_error(refusal);
    recorder().start(std::move(profile));
    requirements = {to_strings(options["require"]), to_capabilities(options["hostCapabilities"])};
    if (const std::string unmet = requirements.why_unmet(recorder().capabilities(), false); !unmet.empty()) {
      recorder().stop();
      return js_error(unmet);
    }
    span_sink = std::move(sink);
    endings.clear();
    return val::undefined();
  });
}

val stop_profile() {
  return guarded([] {
    if (const char* refusal = recorder().why_not_stop()) return js_error(refusal);
    Profile profile = recorder().stop();
    span_sink.reset();
    return to_js(std::move(profile));
  });
}

val snapshot_profile() {
  return guarded([] {
    std::optional<Profile> profile = recorder().snapshot();
    return profile ? to_js(std::move(*profile)) : val::undefined();
  });
}

void watch_samples(const val& on_sample) {
  if (on_sample.isUndefined()) return recorder().listen(nullptr);
  recorder().listen([on_sample](const LiveSample& sample) {
    on_sample(sample.start_ms, sample.duration_ms, view_of<FunctionId>(sample.stack));
  });
}

val merge(const val& handles) {
  return guarded([&] {
    const auto parts = emscripten::vecFromJSArray<const Profile*>(handles, emscripten::allow_raw_pointers());
    return val(std::make_unique<Profile>(merge_profiles(parts)));
  });
}

val check_required() {
  return guarded([] {
    const std::string unmet = recorder().is_profiling() ? requirements.why_unmet(recorder().capabilities(), true) : "";
    return unmet.empty() ? val::undefined() : js_error(unmet);
  });
}

bool is_profiling() { return recorder().is_profiling(); }

val add_mark(std::string name) {
  return guarded([&] {
    recorder().mark(std::move(name));
    return val::undefined();
  });
}

std::size_t begin_run(std::string program) {
  const std::size_t place = std::ranges::find(runs, Ending::Kind::exited, &Ending::kind) - runs.begin();
  if (place == runs.size()) runs.push_back(Ending{});
  runs[place] = {.program = std::move(program), .kind = Ending::Kind::running};
  return place;
}

void end_run(std::size_t run, const std::string& kind, std::int32_t status, std::string cause) {
  runs[run].kind = Ending::Kind::exited;
  if (!recorder().is_profiling()) return;
  add_ending(endings, {runs[run].program, ending_named(kind), status, std::move(cause)});
  if (ending_named(kind) == Ending::Kind::interrupted) recorder().mark(interrupted_marker, MarkerKind::profiler);
}

const char* kind_name(FunctionKind kind) {
  switch (kind) {
    case FunctionKind::wasm: return "wasm";
    case FunctionKind::import: return "import";
    case FunctionKind::waiting:
    case FunctionKind::synthetic: return "synthetic";
    case FunctionKind::script: return "script";
    case FunctionKind::builtin: return "builtin";
    case FunctionKind::javascript: return "javascript";
  }
  std::unreachable();
}

val describe_function(FunctionId function) {
  const FunctionInfo info = recorder().describe(function);
  val description = val::object();
  static NameShortener shorten;
  description.set("name", info.name);
  description.set("shortName", shorten(info));
  description.set("rawName", info.raw_name);
  description.set("module", info.module);
  description.set("kind", kind_name(info.kind));
  if (info.index) description.set("index", *info.index);
  if (!info.file.empty()) description.set("file", info.file);
  if (info.line) description.set("line", *info.line);
  return description;
}

val read_profile(const val& bytes) {
  return guarded([&] {
    const std::vector<std::uint8_t> json = to_bytes(bytes);
    return val(
        std::make_unique<Profile>(formats::read_firefox({reinterpret_cast<const char*>(json.data()), json.size()})));
  });
}

val write_with(const std::function<std::string(const Profile&)>& write, const Profile& profile) {
  return guarded([&] {
    const std::string bytes = write(profile);
    return copy_to_js(bytes.data(), bytes.size());
  });
}

template <std::string (*write)(const Profile&)>
val write_profile(const Profile& profile) {
  return write_with(write, profile);
}

template <std::string (*write)(const Profile&)>
val write_figures(const Profile& profile, bool inlines) {
  return write_with([inlines](const Profile& plain) { return inlines ? write(with_inlines(plain)) : write(plain); },
                    profile);
}

val write_lines(const Profile& profile, std::uint32_t function, bool library) {
  if (function >= profile.functions.size() + profile.inlined_functions.size()) {
    return js_error(concat("lines: the profile has no function with the id ", function));
  }
  const WhoseLines whose = library ? WhoseLines::library : WhoseLines::own;
  return write_with([=](const Profile& same) { return formats::write_lines(same, function, whose); }, profile);
}

val source_text(const Profile& profile, const std::string& path) {
  const auto source = std::ranges::find(profile.sources, path, &SourceFile::path);
  return source != profile.sources.end() && source->text ? val(*source->text) : val::undefined();
}

/// `format` is known to be one.
val write_export(const Profile& profile, const std::string& format) {
  return write_with(formats::format_named(format).write, profile);
}

std::string profile_name(const Profile& profile) { return profile.name; }
void name_thread(Profile& profile, std::string name) { profile.threads.front().name = std::move(name); }
void add_warning(Profile& profile, std::string warning) { profile.warnings.push_back(std::move(warning)); }

}  // namespace

Recorder& recorder() {
  static Recorder instance(system_clock(), Trigger::none);
  return instance;
}

EMSCRIPTEN_BINDINGS(profiling) {
  emscripten::function(WASMSCOPE_BOUND("startProfile"), start_profile);
  emscripten::function(WASMSCOPE_BOUND("stopProfile"), stop_profile);
  emscripten::function(WASMSCOPE_BOUND("snapshotProfile"), snapshot_profile);
  emscripten::function(WASMSCOPE_BOUND("isProfiling"), is_profiling);
  emscripten::function(WASMSCOPE_BOUND("mark"), add_mark);
  emscripten::function(WASMSCOPE_BOUND("describeFunction"), describe_function);
  emscripten::class_<Profile>(WASMSCOPE_BOUND("Profile"))
      .function("name", profile_name)
      .function("nameThread", name_thread)
      .function("warn", add_warning)
      .function("addUnreportedTime", add_unreported_time)
      .function("summary", write_figures<formats::write_summary>)
      .function("tree", write_figures<formats::write_tree>)
      .function("lines", write_lines)
      .function("source", source_text)
      .function("samples", write_profile<formats::write_samples>)
      .function("firefox", write_profile<formats::write_firefox>)
      .function("write", write_export);
#ifndef WASMSCOPE_EMBEDDED  // these need exceptions, or a run of ours
  emscripten::function("beginRun", begin_run);
  emscripten::function("endRun", end_run);
  emscripten::function("markFailure", +[](std::string text) { recorder().mark(std::move(text), MarkerKind::trap); });
  emscripten::function("checkRequired", check_required);
  emscripten::function("watchSamples", watch_samples);
  emscripten::function("mergeProfiles", merge);
  emscripten::function("readProfile", read_profile);
#endif
}

}  // namespace wasmscope::js
