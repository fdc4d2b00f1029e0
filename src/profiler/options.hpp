#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profiler/profile.hpp"
#include "profiler/span.hpp"

namespace wasmscope {

/// What makes a poll site take a sample.
enum class Trigger : std::uint8_t {
  timer_thread,  // not under Emscripten
  work_budget,
  external_timer,  // the embedder calls Hooks::tick() about once per interval
};

struct ProfileOptions {
  Mode mode = Mode::exact;
  double interval_ms = 1;            // from 0.01 to 1000
  std::vector<std::string> include;  // globs on function names; none means every function
  std::vector<std::string> exclude;
  std::vector<std::string> trace;  // timed, and included whatever the other two say
  SpanSink* spans = nullptr;       // must outlive the profile
};

}  // namespace wasmscope
