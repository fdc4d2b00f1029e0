#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "profiler/function_registry.hpp"
#include "profiler/hooks.hpp"
#include "wasmscope/hooks.h"

namespace wasmscope {

/// The runtime behind wasmscope/hooks.h, which documents each call. It keeps the callers' stacks whether or not a
/// profile runs, so that tokens outlast a start or a stop, and plays them into the Recorder while one does.
class Tracker final : public Runtime {
 public:
  explicit Tracker(Recorder& recorder);

  wasmscope_function add(const FunctionInfo& function, bool is_listed, std::uint32_t variant);
  InstrumentationFlags flags(wasmscope_function function);

  [[gnu::always_inline]] wasmscope_token enter(wasmscope_function function) {
    steps_ += steps_per_hook;
    if (state_ == State::running && function < functions_.size() && !hooks_.poll_due(steps_)) [[likely]] {
      const Function& known = functions_[function];
      Hooks::Token below = 0;
      if (steps_ < known.plain_until && hooks_.try_enter(known.id, 0, below)) [[likely]] {
        return push(function, below);
      }
    }
    return enter_slowly(function, false);
  }

  [[gnu::always_inline]] void leave(wasmscope_token call) {
    steps_ += steps_per_hook;
    if (state_ == State::running && call == top_ && depth() > 1 && !traces_ && !hooks_.poll_due(steps_)) [[likely]] {
      hooks_.leave_untimed(frames_[depth()].below, 0);
      --top_;
    } else {
      unwind(call, 1);
    }
  }

  [[gnu::always_inline]] std::uint32_t poll(std::uint32_t steps) {
    steps_ += steps;
    const Work left = hooks_.work_until_poll(steps_);
    return left != 0 && left <= max_steps_left ? static_cast<std::uint32_t>(left) : poll_slowly();
  }

  wasmscope_token seed(wasmscope_function function) { return enter_slowly(function, true); }
  void resume(wasmscope_token call) { unwind(call, 0); }
  void pause();
  void pause_late();

  wasmscope_stack create_stack();
  wasmscope_stack switch_stack(wasmscope_stack stack);
  void destroy_stack(wasmscope_stack stack);

  void watch(wasmscope_watcher watcher, void* context);
  void unwatch(wasmscope_watcher watcher, void* context) { std::erase(watchers_, std::pair(watcher, context)); }

  Recorder& recorder() const { return recorder_; }

 private:
  /// A call and a return take about this many of an interpreter's simple operations each.
  static constexpr Work steps_per_hook = 4;
  static constexpr Work max_steps_left = 1 << 22;

  enum class State : std::uint8_t {
    off,      // no profile runs
    idle,     // outside a slice
    running,  // in one
    timing,   // and the top frame is a builtin that is being timed
  };

  struct Function {
    FunctionId id = no_function;
    bool is_builtin = false;
    bool is_listed = true;
    Work plain_until = 0;          // until then a call needs neither its flags nor the clock
    Work timed_from = 0;           // for a builtin
    std::int32_t quick_calls = 0;  // timed in a row; negative after a slow one
  };

  struct Frame {
    wasmscope_function function = 0;
    Hooks::Token below = 0;  // the Recorder's depth, which is less than ours where functions are filtered out
  };

  struct Stack {
    std::vector<Frame> frames = std::vector<Frame>(8);  // calls are at 1 to depth
    std::uint32_t depth = 0;                            // while it is not current
    std::uint64_t profile = 0;                          // the one that `suspended` belongs to
    SuspendedStack suspended;
  };

  Work work() const override { return 0; }
  bool counts_instructions() const override { return false; }
  void profile_will_change(const ProfileOptions* options) override;
  void flags_changed() override;

  [[gnu::always_inline]] std::uint32_t depth() const { return static_cast<std::uint32_t>(top_); }
  wasmscope_stack current() const { return static_cast<wasmscope_stack>(top_ >> 32); }
  bool exists(wasmscope_stack stack) const { return stack < stacks_.size() && stacks_[stack] != nullptr; }

  [[gnu::always_inline]] wasmscope_token push(wasmscope_function function, Hooks::Token below) {
    if (depth() + 1 == capacity_) [[unlikely]] {
      grow();
    }
    ++top_;
    frames_[depth()] = {function, below};
    return top_;
  }
  void grow();
  void use_frames_of(wasmscope_stack stack);
  void seed_frames();

  wasmscope_token enter_slowly(wasmscope_function function, bool seeded);
  /// Pops to the call, and `more` frames further.
  void unwind(wasmscope_token call, std::uint32_t more);
  std::uint32_t poll_slowly();
  void run();
  void rest();
  void end_timing();
  /// Comes before anything that reads the clock while the state is running.
  void set_aside_stall();

  State state_ = State::off;
  bool traces_ = false;  // this profile has seen a traced function
  bool paused_ = false;
  Work steps_ = 0;
  wasmscope_token top_ = 0;  // the current stack and its depth
  Frame* frames_ = nullptr;  // the current stack's
  std::size_t capacity_ = 0;
  std::vector<Function> functions_ = std::vector<Function>(1);
  Hooks hooks_;

  Recorder& recorder_;
  std::vector<wasmscope_function> function_by_id_;
  std::vector<std::unique_ptr<Stack>> stacks_;
  std::vector<wasmscope_stack> free_stacks_;
  std::vector<std::pair<wasmscope_watcher, void*>> watchers_;
  std::uint64_t profile_ = 1;
  Random random_;
};

/// From now on the C hooks record into `recorder`, and what they handed out before is void. It must last until the
/// next such call; null goes back to a Recorder of their own.
void bind_hooks_to(Recorder* recorder);
/// The one that they record into.
Recorder& hooked_recorder();

}  // namespace wasmscope
