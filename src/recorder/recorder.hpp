#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "recorder/options.hpp"
#include "recorder/spans/span.hpp"
#include "recorder/timing/clock.hpp"

namespace wasmscope {

class FunctionRegistry;
class Hooks;
class ScriptHost;
class Session;

/// A sample as it is taken. `stack` has the outermost call first, and is valid only during the listener's call.
struct LiveSample {
  double start_ms = 0;  // from the start of the profile
  double duration_ms = 0;
  std::span<const FunctionId> stack;
};
using SampleListener = std::function<void(const LiveSample&)>;

/// Knows every function, and records one profile at a time from the runtimes that hold Hooks on it. One thread only.
class Recorder {
 public:
  /// It must outlive its Hooks.
  Recorder(Clock& clock, Trigger trigger);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// Gives `count` functions consecutive ids and returns the first. `describe` is called later, for those whose name
  /// is needed. A `key` seen before returns the same ids, so two runs of one program add up; the first
  /// `describe` is kept for the life of the Recorder, and must own what it reads.
  FunctionId register_functions(const std::string& key, std::uint32_t count,
                                std::function<FunctionInfo(std::uint32_t)> describe);
  FunctionInfo describe(FunctionId function) const;
  /// Registered ids are below this. A stack may also hold the profiler's own, which describe() knows too.
  std::uint32_t function_count() const;
  InstrumentationFlags flags(FunctionId function);

  /// Both may be called at any moment, also from an import. They throw Error for a bad option or when out of turn.
  void start(ProfileOptions options);
  Profile stop();
  /// The message that each would throw, or null. For builds that cannot catch it.
  const char* why_not_start(const ProfileOptions& options) const;
  const char* why_not_stop() const;
  /// What has been recorded up to the latest poll, unless no guest ran since the last call. Recording goes on.
  std::optional<Profile> snapshot();
  /// Whether a profile with these options needs every call: in exact mode, and with no timer.
  bool counts_calls(const ProfileOptions& options) const;
  bool is_profiling() const { return session_ != nullptr; }
  /// The running profile's, as things stand. `lines` and `memory` depend on the programs that are loaded.
  std::vector<Capability> capabilities() const;
  /// For this profile and later ones, until it is replaced. It is called from a poll, and may only ask about functions.
  void listen(SampleListener listener) { listener_ = std::move(listener); }

  /// For Trigger::external_timer.
  void tick();

  /// Both do nothing while no profile runs.
  void mark(std::string name, MarkerKind kind = MarkerKind::user);
  void warn(std::string warning);
  /// A warning for every profile, now or later, that sees one of the functions that were registered with this one.
  void warn_about(FunctionId function, std::string warning);
  /// The function is a part of whichever one calls it, so no profile gives it a frame.
  void count_for_callers(FunctionId function);

  Clock& clock() const { return clock_; }

  /// The runtimes that can take a script's calls on their own stacks: the JIT, and an interpreter that is in an import.
  ScriptHost* script_host = nullptr;
  ScriptHost* importing_host = nullptr;
  /// Takes the script's calls back from a host whose guest has ended.
  void retire(ScriptHost& host);

 private:
  friend class Hooks;

  void gather_counts();

  Clock& clock_;
  Trigger trigger_;
  std::unique_ptr<FunctionRegistry> registry_;
  SampleListener listener_;
  std::unique_ptr<Session> session_;
  std::vector<Hooks*> hooks_;
};

}  // namespace wasmscope
