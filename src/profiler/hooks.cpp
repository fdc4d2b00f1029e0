#include "profiler/hooks.hpp"

#include "profiler/session.hpp"

namespace wasmscope {

Hooks::Hooks(Recorder& recorder, Runtime& runtime) : recorder_(recorder), runtime_(runtime) {
  recorder_.hooks_.push_back(this);
  if (recorder_.is_profiling()) join_profile();
}

Hooks::~Hooks() {
  if (participant_ != nullptr) session().part(*participant_);
  std::erase(recorder_.hooks_, this);
}

void Hooks::join_profile() {
  participant_ = &session().join(stack_, alarm_, in_slice_, in_import_);
  counted_tree_ = session().counts_calls() ? &session().tree() : nullptr;
  stack_.reset(&session().tree().root());
  budget_.restart(session().poll_period_ms());
  request_poll();
}

void Hooks::forget_profile() {
  participant_ = nullptr;
  counted_tree_ = nullptr;
  stack_.reset(nullptr);
  budget_.restart(WorkBudget::default_period_ms);
}

void Hooks::begin_slice(Work now) {
  in_slice_ = true;
  counted_work_ = resumed_at_ = now;
  if (participant_ != nullptr) session().begin_slice(*participant_);
  budget_.resume(now, recorder_.clock().now_ms());
  alarm_.set_tick(false);
}

void Hooks::end_slice(Work now) {
  in_slice_ = false;
  count_work(now);
  if (participant_ != nullptr) session().end_slice(*participant_);
}

double Hooks::poll(Work now) {
  const bool ticked = alarm_.disarm();
  double now_ms = recorder_.clock().now_ms();
  Work budget = budget_.next(now, now_ms);
  if (participant_ != nullptr && now != resumed_at_) {
    count_work(now);
    now_ms = session().poll(*participant_, ticked, now_ms);
    budget_.resume(now, now_ms);
  } else if (participant_ != nullptr && ticked) {
    // No instruction has run yet, so the stack is empty or an import is still on it. Sample at the next site.
    alarm_.set_tick(true);
    budget = 1;
  }
  alarm_.arm(now + budget);
  return now_ms;
}

Hooks::Token Hooks::push(FunctionId function, bool seeded) {
  const bool timed = (recorder_.flags(function) & instrument::timed) != 0;
  const Token token = stack_.depth();
  if (stack_.is_full()) stack_.grow();
  CallNode* node = counted_tree_ != nullptr ? &counted_tree_->child(*stack_.top().node, function) : nullptr;
  StackFrame& frame = stack_.push(function);
  frame.node = node;
  if (seeded) {
    frame.notes |= StackFrame::observed;
  } else if (node != nullptr) {
    ++node->calls;
  }
  if (timed) session().begin_traced_call(*participant_, seeded);
  return token;
}

Hooks::Token Hooks::enter(FunctionId function, Work now) {
  count_work(now);
  return push(function, false);
}

Hooks::Token Hooks::seed(FunctionId function) { return push(function, true); }

void Hooks::leave(Token token, Work now) {
  if (token >= stack_.depth()) return;
  count_work(now);
  if (participant_ != nullptr) {
    session().pop_to(*participant_, token);
  } else {
    stack_.pop_to(token);
  }
}

void Hooks::begin_import(Work now) {
  in_import_ = true;
  resumed_at_ = now;
  ticked_before_import_ = alarm_.has_tick();
  count_work(now);
  if (participant_ != nullptr) session().begin_import(*participant_);
}

void Hooks::end_import() {
  in_import_ = false;
  if (participant_ == nullptr) return;
  session().end_import(*participant_);
  // A tick that came during the import says nothing about where the guest spends its time.
  alarm_.set_tick(ticked_before_import_);
}

}  // namespace wasmscope
