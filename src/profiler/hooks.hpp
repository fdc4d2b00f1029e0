#pragma once

#include <atomic>
#include <cstdint>

#include "profiler/recorder.hpp"

namespace wasmscope {

/// A runtime's running count of executed instructions. It never decreases.
using Work = std::uint64_t;

/// What the Recorder asks of a runtime.
class Runtime {
 public:
  virtual ~Runtime() = default;
  /// The count as of now. Asked only while the runtime is paused or inside an import.
  virtual Work work() const = 0;
  /// A profile started or stopped and the Hooks' stack is empty: read the flags again, and seed() the live frames.
  virtual void flags_changed() = 0;
};

/// The calls that one runtime makes into the Recorder.
class Hooks {
 public:
  /// The depth to go back to. Valid until the next Runtime::flags_changed().
  using Token = std::uint32_t;

  Hooks(Recorder& recorder, Runtime& runtime);

  /// The runtime runs between these two. Other time is idle, unless an import is still open.
  void begin_slice(Work now);
  void end_slice(Work now);

  /// Tested before every enter and leave, and on loop back-edges, whether or not a profile runs.
  bool poll_due(Work now) const { return now >= deadline_.load(std::memory_order_relaxed); }
  /// Samples the current stack if it is time to, sets the next deadline, and returns the clock's reading.
  double poll(Work now);
  /// Makes the next poll site fire. Safe in a signal handler and from another thread.
  void request_poll() { deadline_.store(0, std::memory_order_relaxed); }

  /// The hot path, for a function that isn't timed: inline, with no call, clock or allocation in it.
  /// try_enter changes nothing and returns false when the general enter() is needed.
  bool try_enter(FunctionId function, Work now, Token& token);
  void leave_untimed(Token token, Work now);

  /// For any function that has the enter flag. leave() also closes every frame that was skipped above the token's.
  Token enter(FunctionId function, Work now);
  void leave(Token token, Work now);
  /// Pushes a call that began before the profile did, outermost first. It is not counted as a call.
  Token seed(FunctionId function);

  /// Bracket the host's work, inside the import's enter and leave if it has them, so that its time is charged to the
  /// current stack. A profile may start or stop, and slices may end and begin, between the two.
  void begin_import(Work now);
  void end_import();

 private:
  std::atomic<Work> deadline_{0};
};

}  // namespace wasmscope
