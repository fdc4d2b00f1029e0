#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "recorder/spans/span.hpp"
#include "recorder/timing/timer_watch.hpp"

namespace wasmscope {

/// What makes a poll site take a sample.
enum class Trigger : std::uint8_t {
  timer_thread,    // not under Emscripten
  none,            // time is measured by the clock alone, and every call is counted whatever the mode
  external_timer,  // the embedder calls Recorder::tick() about once per interval, or gives a ReadTimer
};

struct ProfileOptions {
  Mode mode = Mode::exact;
  double interval_ms = 1;            // from 0.01 to 1000
  std::vector<std::string> include;  // globs on function names; none means every function
  std::vector<std::string> exclude;
  std::vector<std::string> trace;  // traced, and included whatever the other two say
  std::optional<bool> lines;       // by default, those that a runtime counts unasked
  bool coverage = false;           // also gives Profile::coverage
  bool memory = false;
  std::vector<std::string> allocators;   // NAME or NAME=KIND, beside those that toolchains name; they imply `memory`
  SpanSink* spans = nullptr;             // must outlive the profile
  ReadTimer read_timer = nullptr;        // a timer to follow, in place of the Recorder's trigger
  MovePosition move_position = nullptr;  // that timer's
  /// Called from a poll every few milliseconds, even if the guest never yields. It may take a snapshot, and must not
  /// start or stop a profile. Its time is nobody's.
  std::function<void()> on_progress;

  bool wants_memory() const { return memory || !allocators.empty(); }
};

}  // namespace wasmscope
