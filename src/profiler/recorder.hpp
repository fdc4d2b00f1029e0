#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "profiler/clock.hpp"
#include "profiler/profile.hpp"
#include "profiler/span.hpp"

namespace wasmscope {

/// What makes a poll site take a sample.
enum class Trigger : std::uint8_t {
  timer_thread,  // not under Emscripten
  work_budget,
};

struct ProfileOptions {
  Mode mode = Mode::exact;
  double interval_ms = 1;
  std::vector<std::string> include;  // globs on function names; none means every function
  std::vector<std::string> exclude;
  std::vector<std::string> trace;
  SpanSink* spans = nullptr;  // must outlive the profile
};

/// Knows every function, and records one profile at a time from the runtimes that hold Hooks on it. One thread only.
class Recorder {
 public:
  Recorder(Clock& clock, Trigger trigger);

  /// Gives `count` functions consecutive ids and returns the first. `describe` is called later, for those whose name
  /// is needed. A `key` seen before returns the same ids, so two runs of one program add up.
  FunctionId register_functions(const std::string& key, std::uint32_t count,
                                std::function<FunctionInfo(std::uint32_t)> describe);
  FunctionInfo describe(FunctionId function) const;
  InstrumentationFlags flags(FunctionId function);

  /// Both may be called at any moment, also from an import. They throw Error for a bad option or when out of turn.
  void start(ProfileOptions options);
  Profile stop();
  bool is_profiling() const;

  /// Both do nothing while no profile runs.
  void mark(std::string name, MarkerKind kind = MarkerKind::user);
  void warn(std::string warning);

  Clock& clock() const;
};

}  // namespace wasmscope
