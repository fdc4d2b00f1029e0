#include "recorder/hooks.hpp"

#include <algorithm>
#include <limits>

#include "recorder/session.hpp"

namespace wasmscope {

Hooks::Hooks(Recorder& recorder, Runtime& runtime, Counting counting)
    : recorder_(recorder), runtime_(runtime), counting_(counting) {
  recorder_.hooks_.push_back(this);
  if (recorder_.is_profiling()) join_profile();
}

Hooks::~Hooks() {
  if (participant_ != nullptr) session().part(*participant_);
  std::erase(recorder_.hooks_, this);
}

void Hooks::join_profile() {
  participant_ = &session().join(runtime_, stack_, alarm_, in_slice_, in_import_);
  counted_tree_ = session().counts_calls() && counting_ == Counting::by_hooks ? &session().tree() : nullptr;
  stack_.reset(&session().tree().root());
  budget_.restart(session().poll_period_ms());
  timer_.follow(session().read_timer());
  request_poll();
}

void Hooks::forget_profile() {
  participant_ = nullptr;
  counted_tree_ = nullptr;
  stack_.reset(nullptr);
  timer_.follow(nullptr);
  budget_.restart(WorkBudget::default_period_ms);
}

void Hooks::begin_slice(Work now) {
  in_slice_ = true;
  counted_work_ = instructions_in(now);
  resumed_at_ = now;
  if (participant_ != nullptr) session().begin_slice(*participant_);
  budget_.resume(now, recorder_.clock().now_ms());
  timer_.skip();
  alarm_.set_tick(false);
}

void Hooks::end_slice(Work now) {
  in_slice_ = false;
  count_work(instructions_in(now));
  if (participant_ != nullptr) session().end_slice(*participant_);
}

bool Hooks::is_alone() const { return session().is_alone(*participant_); }

void Hooks::follow_timer(Work now) {
  if (timer_.check(now)) alarm_.tick();
}

void Hooks::arm(Work now) {
  const Work deadline = budget_.deadline();
  if (!timer_.is_following()) return alarm_.arm(deadline);
  const TimerWatch::Checks next = timer_.next_checks(now, budget_.size());
  alarm_.arm(std::min(deadline, next.at_calls), std::min(deadline, next.in_loops));
}

double Hooks::poll(Work now) {
  follow_timer(now);
  if (timer_.is_following() && !alarm_.is_tripped() && !alarm_.has_tick() && now < budget_.deadline()) {
    alarm_.disarm();
    arm(now);
    return polled_at_ms_;
  }
  const bool ticked = alarm_.disarm();
  const double now_ms = polled_at_ms_ = recorder_.clock().now_ms();
  if (participant_ != nullptr && now == resumed_at_) {
    // No instruction has run yet, so the stack is empty or an import is still on it. Leave it to the next site.
    if (ticked) alarm_.set_tick(true);
    alarm_.arm(now + 1);
    return now_ms;
  }
  const bool budget_spent = budget_.renew_if_spent(now, now_ms);
  if (participant_ != nullptr) {
    count_work(instructions_in(now));
    session().advance_to(now_ms);
    if (session().has_timer() && ticked) session().sample(*participant_, std::nullopt, true);
    if (session().has_timer() && budget_spent) session().sample_provisionally(*participant_);
    polled_at_ms_ = session().report_if_due();
    budget_.skip(now_ms, polled_at_ms_);
  }
  arm(now);
  return polled_at_ms_;
}

double Hooks::read_clock() {
  const double now_ms = recorder_.clock().now_ms();
  session().advance_to(now_ms);
  return now_ms;
}

void Hooks::sample(double at_ms, bool is_guests) { session().sample(*participant_, at_ms, is_guests); }

void Hooks::report_if_due() { session().report_if_due(); }

bool Hooks::times_calls() const { return participant_ != nullptr && !session().has_timer(); }

ChoreMeter& Hooks::chores() const { return session().call_timer().chores(); }

void Hooks::begin_timed_call(std::int32_t* untimed, double now_ms, bool is_first) {
  session().begin_timed_call(*participant_, untimed, is_first, now_ms);
}

double Hooks::end_timed_call(double now_ms) { return session().end_timed_call(*participant_, now_ms); }

Hooks::Token Hooks::push_call(FunctionId function, bool seeded) {
  const bool traced = (recorder_.flags(function) & instrument::traced) != 0;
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
  if (traced) session().begin_traced_call(*participant_, seeded);
  return token;
}

Hooks::Token Hooks::enter(FunctionId function, Work now) {
  count_work(now);
  const Token token = push_call(function, false);
  if (counted_tree_ == nullptr) return token;
  std::int32_t& untimed = counted_node().untimed;
  if (untimed != 0) {
    --untimed;
  } else if (times_calls()) {
    begin_timed_call(&untimed, now_ms());
  } else {
    untimed = std::numeric_limits<std::int32_t>::max();
  }
  return token;
}

Hooks::Token Hooks::enter_import(FunctionId function, Work now) {
  count_work(now);
  const Token token = push_call(function, false);
  if (times_calls()) session().call_timer().note_measured(counted_node().id);
  return token;
}

Hooks::Token Hooks::seed(FunctionId function) { return push_call(function, true); }

void Hooks::leave(Token token, Work now) {
  if (token >= stack_.depth()) return;
  count_work(now);
  if (participant_ == nullptr) return stack_.pop_to(token);
  while (counted_tree_ != nullptr && times_calls() && stack_.depth() > token) {
    if (is_top_timed()) end_timed_call(now_ms());
    session().pop_to(*participant_, stack_.depth() - 1);
  }
  session().pop_to(*participant_, token);
}

void Hooks::switch_stack(SuspendedStack& from, SuspendedStack& to, bool is_of_this_profile) {
  if (!is_of_this_profile) {
    to.stack.reset(&session().tree().root());
    to.traced_calls.clear();
  }
  session().switch_stack(*participant_, from, to);
}

void Hooks::discard_time() { session().discard_time(*participant_); }

void Hooks::off_the_clock(const std::function<void()>& work) {
  if (participant_ == nullptr) return work();
  check_timer();
  const bool ticked = alarm_.has_tick();
  const double start_ms = recorder_.clock().now_ms();
  work();
  budget_.skip(start_ms, session().leave_out_since(start_ms));
  timer_.skip();
  alarm_.set_tick(ticked);
}

Hooks::Token Hooks::push(FunctionId function) {
  if (stack_.is_full()) stack_.grow();
  stack_.push(function);
  return stack_.depth() - 1;
}

void Hooks::set_line(Token token, std::uint32_t line) {
  StackFrame& frame = stack_[token + 1];
  // A host may find that a caller is on another line, when coroutines share their paths.
  for (Token above = token + 2;
       line != frame.line() && above <= stack_.depth() && stack_[above].has(StackFrame::sighted); ++above) {
    stack_[above].notes &= ~StackFrame::sighted;
  }
  frame.set_line(line);
  session().script_lines();
}

ScriptLines& Hooks::script_lines() const { return session().script_lines(); }

const CallTree& Hooks::tree() const { return session().tree(); }

CallNode& Hooks::path(NodeId node) const { return session().tree().node(node); }

void Hooks::hide_around_scripts(FunctionId function) { session().hide_around_scripts(function); }

void Hooks::raise_path_limit(std::size_t count) { session().tree().grant_whole_paths(count); }

void Hooks::push_path(CallNode& path, Work now) {
  count_work(now);
  push(path.function());
  stack_.top().node = &path;
  stack_.top().notes |= StackFrame::resolved;
}

void Hooks::resume_path(CallNode& path, Work now) {
  push_path(path, now);
  if (is_traced(path.function())) session().begin_traced_call(*participant_, false);
}

bool Hooks::is_traced(FunctionId function) const {
  return function < recorder_.function_count() && (recorder_.flags(function) & instrument::traced) != 0;
}

CallNode& Hooks::callee_path(CallNode& caller, FunctionId function) {
  return (recorder_.flags(function) & instrument::enter) != 0 ? session().tree().child(caller, function) : caller;
}

const ProfileOptions* Hooks::options() const { return participant_ != nullptr ? &session().options() : nullptr; }

HeapLedger* Hooks::heap() const { return participant_ != nullptr ? session().heap() : nullptr; }

CallNode& Hooks::current_node() { return counted_tree_ != nullptr ? counted_node() : stack_.resolve(session().tree()); }

std::optional<NodeId> Hooks::innermost_path_of(FunctionId function) {
  for (Token level = depth(); level > 0; --level) {
    if (const CallNode& path = node_below(level); path.function() == function) return path.id;
  }
  return std::nullopt;
}

LineCounts& Hooks::lines() const { return session().lines(); }

void Hooks::offer(Feature feature) {
  if (participant_ != nullptr) session().offers().offer(feature);
}

void Hooks::deny(Feature feature, std::string reason) {
  if (participant_ != nullptr) session().offers().deny(feature, std::move(reason));
}

void Hooks::begin_import(Work now) {
  in_import_ = true;
  resumed_at_ = now;
  follow_timer(now);
  ticked_before_import_ = alarm_.has_tick();
  count_work(instructions_in(now));
  if (participant_ != nullptr) session().begin_import(*participant_);
}

double Hooks::end_import(bool is_hook) {
  in_import_ = false;
  if (participant_ == nullptr) {
    request_poll();  // nobody timed it, and it may have used up the slice
    return 0;
  }
  const double now_ms = session().end_import(*participant_, is_hook);
  budget_.skip(participant_->import_start_ms, now_ms);
  // Imports spend no budget, yet the runtime must still get its chance to yield.
  if (now_ms - polled_at_ms_ >= WorkBudget::default_period_ms) request_poll();
  // A tick that came during the import says nothing about where the guest spends its time.
  timer_.skip();
  alarm_.set_tick(ticked_before_import_);
  return now_ms - participant_->import_start_ms;
}

Chore::Chore(Hooks& hooks) : hooks_(hooks) {
  if (!hooks.session().has_timer()) {
    if (!hooks.in_slice_ || !hooks.chores().is_timed()) return;
    method_ = Method::by_clock;
    start_ms_ = hooks.now_ms();
  } else if (hooks.counting_ == Hooks::Counting::by_hooks && !has_ticked()) {
    method_ = Method::by_tick;  // the other runtimes tell the timer themselves where they are
  }
}

Chore::~Chore() {
  if (method_ == Method::by_clock) hooks_.chores().note(hooks_.now_ms() - start_ms_);
  if (method_ != Method::by_tick || !has_ticked()) return;
  hooks_.timer_.skip();
  hooks_.alarm_.set_tick(false);
  hooks_.sample(hooks_.read_clock(), false);
}

}  // namespace wasmscope
