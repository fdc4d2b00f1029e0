#include "profiler/call_stack.hpp"

#include <algorithm>

#include "profiler/function_registry.hpp"

namespace wasmscope {

CallStack::CallStack() {
  grow();
  reset(nullptr);
}

void CallStack::grow() {
  storage_.resize(std::max<std::size_t>(storage_.size() * 2, 64));
  frames_ = storage_.data();
  max_depth_ = static_cast<std::uint32_t>(storage_.size() - 1);
}

void CallStack::reset(CallNode* root) {
  depth_ = 0;
  frames_[0] = {.function = excluded_functions, .notes = StackFrame::resolved, .node = root};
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

CallNode& CallStack::latest_outermost(CallTree& tree) {
  const FunctionId function = frames_[1].function;
  return function == no_function ? tree.root() : tree.child(tree.root(), function);
}

}  // namespace wasmscope
