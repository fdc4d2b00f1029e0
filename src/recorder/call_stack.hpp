#pragma once

#include <cstdint>
#include <vector>

#include "recorder/call_tree.hpp"

namespace wasmscope {

/// A live call. A push clears `notes`, which is how whoever looks at the stack later tells new frames from old.
struct StackFrame {
  static constexpr std::uint32_t resolved = 1;   // `node` is set, here and in every frame below
  static constexpr std::uint32_t traced = 2;     // its function has the traced flag
  static constexpr std::uint32_t observed = 4;   // the span builder knows that it is alive
  static constexpr std::uint32_t sliced = 8;     // part of it has been emitted as a span
  static constexpr std::uint32_t returned = 16;  // an import whose span is complete, about to be left
  static constexpr std::uint32_t too_deep = 32;  // counted as lying past the spans' depth limit
  // These are for a profile with no timer: see CallTimer.
  static constexpr std::uint32_t clocked = 64;  // it was alive when the clock was read, and has `since_ms`
  static constexpr std::uint32_t timed = 128;
  static constexpr std::uint32_t timed_out_of_turn = 256;
  static constexpr std::uint32_t sighted = 512;     // ScriptLines knows the lines here and in every frame below
  static constexpr std::uint32_t line_unit = 1024;  // the other bits hold the line that a script's call is at

  FunctionId function = 0;
  std::uint32_t notes = 0;
  CallNode* node = nullptr;  // always set where calls are counted
  double since_ms = 0;       // CallStack::run_ms at the first reading that saw it

  bool has(std::uint32_t note) const { return (notes & note) != 0; }
  std::uint32_t line() const { return notes / line_unit; }
  void set_line(std::uint32_t line) {
    if (line != this->line()) notes = notes % sighted + (line < ~0U / line_unit ? line * line_unit : 0);
  }
};

/// The shadow stack. Calls are at 1 to depth(); the frame at 0 stands for the empty stack.
class CallStack {
 public:
  CallStack();
  CallStack(const CallStack&) = delete;
  CallStack& operator=(const CallStack&) = delete;

  [[gnu::always_inline]] std::uint32_t depth() const { return depth_; }
  [[gnu::always_inline]] bool is_full() const { return depth_ == max_depth_; }
  [[gnu::always_inline]] StackFrame& operator[](std::uint32_t depth) { return frames_[depth]; }
  [[gnu::always_inline]] StackFrame& top() { return frames_[depth_]; }

  /// The stack must not be full. The new frame's node is left for the caller to set, or for resolve().
  [[gnu::always_inline]] StackFrame& push(FunctionId function) {
    StackFrame& frame = frames_[++depth_];
    frame.function = function;
    frame.notes = 0;
    return frame;
  }
  [[gnu::always_inline]] void pop_to(std::uint32_t depth) { depth_ = depth; }

  /// Makes room for more frames, which moves them.
  void grow();
  /// Exchanges all that the two hold, in constant time.
  void swap(CallStack& other) noexcept;
  /// Tells the frames of one coroutine from another's, wherever swap() has put them.
  std::uint64_t identity() const { return identity_; }
  /// Empties the stack, and roots it in a tree, or in none.
  void reset(CallNode* root);
  /// The current path. It looks up only the frames pushed since it was last asked.
  CallNode& resolve(CallTree& tree);
  /// The path of the latest outermost call, even if that has returned; the root if there was none.
  CallNode& latest_outermost(CallTree& tree);
  /// Of the deepest call that was alive when the clock was last read.
  std::uint32_t clocked_depth() const;
  /// Marks every frame as clocked, and returns what clocked_depth() was.
  std::uint32_t note_reading();

  /// How long its calls have run, while there was no timer. Pauses and other coroutines add nothing.
  double run_ms = 0;
  /// ScriptLines' number for the lines up to each sighted frame, by depth.
  std::vector<std::uint32_t> sighted_lines;

 private:
  StackFrame* frames_ = nullptr;  // storage_'s
  std::uint32_t depth_ = 0;
  std::uint32_t max_depth_ = 0;
  std::vector<StackFrame> storage_;
  std::uint64_t identity_;
};

struct TracedCall {
  std::uint32_t depth;
  FunctionId function;
  double start_ms;
  std::uint64_t order;  // see MarkerLog::take_order()
};

/// A coroutine's calls while another one runs.
struct SuspendedStack {
  CallStack stack;
  std::vector<TracedCall> traced_calls;
};

}  // namespace wasmscope
