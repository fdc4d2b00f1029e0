// The Tracker's stacks, one for each coroutine.
#include "capi/tracker.hpp"

namespace wasmscope {

void Tracker::push(wasmscope_function function, Hooks::Token below) {
  std::vector<Frame>& frames = stack().frames;
  if (depth() + 1 == frames.size()) {
    frames.resize(frames.size() * 2);
    frames_ = frames.data();
  }
  ++top_;
  frames_[depth()] = {function, below};
}

void Tracker::use_frames_of(wasmscope_stack stack) {
  Stack& next = *stacks_[stack];
  frames_ = next.frames.data();
  top_ = wasmscope_token{stack} << 32 | next.depth;
  fence();
}

void Tracker::seed_frames() {
  for (Frame* frame = frames_ + 1; frame <= frames_ + depth(); ++frame) {
    frame->below = hooks_.depth();
    if (flags(frame->function) == 0) continue;
    hooks_.seed(functions_[frame->function].id);
    if (const std::uint32_t line = line_at(frame - frames_); line != 0) hooks_.set_line(frame->below, line);
  }
  stack().profile = profile_;
}

wasmscope_stack Tracker::create_stack() {
  if (free_stacks_.empty()) {
    free_stacks_.push_back(static_cast<wasmscope_stack>(stacks_.size()));
    stacks_.emplace_back();
  }
  const wasmscope_stack stack = free_stacks_.back();
  free_stacks_.pop_back();
  stacks_[stack] = std::make_unique<Stack>();
  return stack;
}

wasmscope_stack Tracker::switch_stack(wasmscope_stack stack) {
  const wasmscope_stack previous = current();
  if (!exists(stack)) return previous;
  Stack& from = *stacks_[previous];
  Stack& to = *stacks_[stack];
  from.depth = depth();
  if (state_ == State::timing) end_timing();
  if (stack == WASMSCOPE_MAIN_STACK && to.depth == 0) rest();
  if (stack != previous) {
    use_frames_of(stack);
    if (state_ == State::hosted) switch_host();
    if (state_ != State::off && !is_hosted()) {
      const bool is_seeded = to.profile == profile_;
      hooks_.switch_stack(from.suspended, to.suspended, is_seeded);
      if (!is_seeded) seed_frames();
    }
  }
  if (depth() != 0) run();
  return previous;
}

void Tracker::destroy_stack(wasmscope_stack stack) {
  if (stack == WASMSCOPE_MAIN_STACK || !exists(stack)) return;
  if (stack == current()) switch_stack(WASMSCOPE_MAIN_STACK);
  stacks_[stack].reset();
  free_stacks_.push_back(stack);
}

}  // namespace wasmscope
