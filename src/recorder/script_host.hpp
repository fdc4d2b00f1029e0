#pragma once

#include <cstdint>

#include "profile/function.hpp"
#include "recorder/folding_tree.hpp"

namespace wasmscope {

/// A runtime whose guest may itself interpret a script. While that guest calls the C hooks, the script's calls go on
/// this runtime's stack, and it takes their time. All but is_calling() need a running profile.
class ScriptHost {
 public:
  /// A script's call path, for the length of one profile. 0 stands for no call.
  using Call = std::uint32_t;

  /// Whether the guest is on the stack below whoever asks.
  virtual bool is_calling() const = 0;

  /// The new call becomes the running one. A seeded call began earlier, somewhere else in the guest.
  virtual Call enter_script(Call caller, FunctionId function, bool is_seeded) = 0;
  /// `has_returned` is false for a call that is only now found to have ended.
  virtual void leave_script(Call call, Call caller, bool has_returned) = 0;
  virtual void switch_script(Call running) = 0;
  /// These two are about the running call.
  virtual void poll_script(bool is_due) = 0;
  virtual void set_script_line(std::uint32_t line) = 0;
  /// The time between these two goes to recording a block, and is nobody's.
  virtual void begin_block() = 0;
  virtual void end_block() {}
  /// Callbacks that the guest calls through function pointers have worked so long: see wasmscope_memory_steps().
  virtual void allow_for_steps(std::uint32_t /*steps*/) {}
  /// Only within a block: the profile's path for the innermost live call of the function, or else for the running call.
  virtual NodeId script_path(FunctionId function) = 0;

  /// What the guest does between these two, it does for the profiler. They nest.
  virtual void begin_own_work() {}
  virtual void end_own_work() {}
  /// Whether the guest has called whoever asks through a function pointer, and nothing since.
  virtual bool is_calling_directly() const { return false; }

 protected:
  ~ScriptHost() = default;
};

}  // namespace wasmscope
