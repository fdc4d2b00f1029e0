#include "recorder/call_stack.hpp"

#include <algorithm>
#include <atomic>

#include "recorder/function_registry.hpp"

namespace wasmscope {

CallStack::CallStack() {
  static std::atomic<std::uint64_t> stacks_made = 0;
  identity_ = ++stacks_made;
  grow();
  reset(nullptr);
}

void CallStack::grow() {
  storage_.resize(std::max<std::size_t>(storage_.size() * 2, 16));
  frames_ = storage_.data();
  max_depth_ = static_cast<std::uint32_t>(storage_.size() - 1);
}

void CallStack::swap(CallStack& other) noexcept {
  std::swap(frames_, other.frames_);
  std::swap(depth_, other.depth_);
  std::swap(max_depth_, other.max_depth_);
  std::swap(run_ms, other.run_ms);
  std::swap(identity_, other.identity_);
  storage_.swap(other.storage_);
  sighted_lines.swap(other.sighted_lines);
}

void CallStack::reset(CallNode* root) {
  depth_ = 0;
  frames_[0] = {.function = excluded_functions, .notes = StackFrame::resolved | StackFrame::clocked, .node = root};
  frames_[1] = {.function = no_function};
}

CallNode& CallStack::resolve(CallTree& tree) {
  std::uint32_t known = depth_;
  while (!frames_[known].has(StackFrame::resolved)) --known;
  for (; known < depth_; ++known) {
    StackFrame& frame = frames_[known + 1];
    frame.node = &tree.child(*frames_[known].node, frame.function);
    frame.notes |= StackFrame::resolved;
  }
  return *top().node;
}

std::uint32_t CallStack::clocked_depth() const {
  std::uint32_t depth = depth_;
  while (!frames_[depth].has(StackFrame::clocked)) --depth;
  return depth;
}

std::uint32_t CallStack::note_reading() {
  const std::uint32_t clocked = clocked_depth();
  for (std::uint32_t depth = clocked + 1; depth <= depth_; ++depth) {
    frames_[depth].notes |= StackFrame::clocked;
    frames_[depth].since_ms = run_ms;
  }
  return clocked;
}

CallNode& CallStack::latest_outermost(CallTree& tree) {
  const FunctionId function = frames_[1].function;
  return function == no_function ? tree.root() : tree.child(tree.root(), function);
}

}  // namespace wasmscope
