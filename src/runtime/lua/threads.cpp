#include "runtime/lua/threads.hpp"

#include <algorithm>
#include <utility>

namespace wasmscope::lua {

Thread::~Thread() {
  if (is_active_ && was_resumed_by_host()) wasmscope_pause_late();
  while (is_active_) running->hand_back();
  wasmscope_stack_destroy(stack_);
}

bool Thread::has_stopped() const {
  lua_Debug record;
  return lua_status(state_) != LUA_OK || lua_getstack(state_, 0, &record) == 0;
}

void Thread::take_over() {
  if (is_active_) {
    while (running != this) running->hand_back();
    return;
  }
  drop_stopped();
  const wasmscope_stack previous = wasmscope_stack_switch(stack_);
  if (running == nullptr) host_stack = previous;
  resumer_ = std::exchange(running, this);
  is_active_ = true;
}

void Thread::hand_back() {
  is_active_ = false;
  running = std::exchange(resumer_, nullptr);
  wasmscope_stack_switch(running != nullptr ? running->stack_ : host_stack);
}

void Thread::return_to_host() {
  while (running != nullptr) running->hand_back();
}

void Thread::drop_stopped() {
  const Thread* live = running;
  while (live != nullptr && live->has_stopped()) live = live->resumer_;
  if (running != nullptr && live == nullptr) wasmscope_pause_late();
  while (running != live) running->hand_back();
}

void Thread::move_to(const Call* call) {
  const auto is_call = [call](const Frame& frame) { return frame.call == call; };
  if (const auto known = std::find_if(frames_.rbegin(), frames_.rend(), is_call); known != frames_.rend()) {
    wasmscope_resume(known->token);
    frames_.erase(known.base(), frames_.end());
    top_ = call;
    return;
  }
  if (!frames_.empty()) {
    if (call->is_base() && was_resumed_by_host()) wasmscope_pause_late();  // an error reached the host
    wasmscope_leave(frames_.front().token);
    frames_.clear();
  }
  std::vector<const Call*> live;
  for (top_ = call; !call->is_base(); call = call->caller) live.push_back(call);
  for (; !live.empty(); live.pop_back()) push(live.back(), wasmscope_seed(functions_.of(state_, live.back())));
}

}  // namespace wasmscope::lua
