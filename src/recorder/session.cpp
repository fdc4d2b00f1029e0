#include "recorder/session.hpp"

#include <algorithm>
#include <utility>

#include "recorder/dispatch_frames.hpp"
#include "recorder/hooks.hpp"
#include "recorder/profile_assembly.hpp"
#include "recorder/timing/work_budget.hpp"

namespace wasmscope {

Session::Session(Clock& clock, Trigger trigger, FunctionRegistry& registry, ProfileOptions options,
                 const SampleListener& listener)
    : clock_(clock),
      trigger_(trigger),
      registry_(registry),
      options_(std::move(options)),
      listener_(listener),
      filter_(registry, options_),
      timeline_(options_.interval_ms, [this](const Sample& sample) { report_sample(sample); }),
      timer_(trigger == Trigger::timer_thread ? TimerThread::start(options_.interval_ms) : nullptr) {
  if (options_.wants_memory()) heap_.emplace(options_.interval_ms);
  if (!has_timer()) call_timer_.emplace(tree_, clock_.costs());
}

void Session::begin() {
  start_ms_ = now_ms_ = clock_.now_ms();
  if (options_.spans != nullptr) spans_.emplace(*options_.spans, start_ms_);
  choose_owner();
}

Profile Session::finish() {
  advance();
  const double end_ms = now_ms_;
  timer_.reset();
  for (Participant& participant : participants_) settle(participant);
  flush_spans(false);
  return assemble(std::move(timeline_), std::move(markers_), end_ms);
}

std::optional<Profile> Session::snapshot() {
  if (!std::exchange(ran_since_snapshot_, false)) return std::nullopt;
  return assemble(timeline_, markers_, now_ms_);
}

Profile Session::assemble(Timeline timeline, MarkerLog markers, double end_ms) {
  ProfileBuilder builder;
  builder.profile() = {
      .mode = options_.mode,
      .interval_ms = options_.interval_ms,
      .start_unix_ms = clock_.origin_unix_ms() + start_ms_,
      .duration_ms = end_ms - start_ms_,
      .capabilities = capabilities(),
  };
  const Origin counts = options_.mode == Mode::exact ? Origin::hooks : Origin::absent;
  Thread& thread = builder.add_thread("main", {.time = has_timer() ? Origin::timer : Origin::clock,
                                               .calls = counts,
                                               .instructions = counts,
                                               .bytes = has_memory() ? Origin::hooks : Origin::absent});
  thread.samples = timeline.finish(start_ms_, end_ms);
  if (call_timer_) thread.samples = call_timer_->share_out(thread.samples);
  for (const Participant& participant : participants_) {
    take_out_overhead(thread.samples, tree_, participant.runtime.overheads(tree_), options_.interval_ms);
  }
  thread.markers = markers.finish(registry_, start_ms_, end_ms);
  thread.measures.lacks_frees = has_memory() && heap_->loss() != HeapLedger::Loss::none;
  if (thread.measures.has_live_bytes()) {
    thread.heap = heap_->samples(start_ms_, end_ms);
    thread.peak_bytes = heap_->peak_bytes();
  }
  const std::vector<PathIndex> path_of =
      add_paths(builder, thread, {registry_, tree_, options_.lines != false ? &lines_ : nullptr, heap()},
                find_dispatch_frames(tree_, registry_, dispatching_));
  if (script_lines_) script_lines_->place(builder, tree_, path_of);
  if (options_.coverage) builder.profile().coverage = lines_.coverage();
  Profile profile = std::move(builder).finish();
  std::vector<FunctionId> seen = filter_.asked();
  profile.name = name_of(profile, registry_, seen);

  Warnings warnings;
  for (const CallNode& node : tree_.nodes()) seen.push_back(node.function());
  registry_.report(seen, warnings);
  tree_.report(warnings);
  LineCounts::report(profile, warnings);
  if (script_lines_) script_lines_->report(warnings);
  if (has_memory()) offers_.report_missing_bytes(warnings);
  if (heap_) heap_->report(warnings);
  warn_of_unattributed_time(profile, warnings);
  if (call_timer_ && std::ranges::contains(profile.functions, FunctionKind::import, &FunctionInfo::kind)) {
    call_timer_->report(warnings);
  }
  timeline.report(warnings);
  markers.report(warnings);
  if (spans_) spans_->report(warnings);
  filter_.report(seen, warnings);
  runtime_warnings_.append_to(profile.warnings);
  warnings.append_to(profile.warnings);
  return profile;
}

void Session::warn_of_unattributed_time(const Profile& profile, Warnings& warnings) const {
  const FunctionInfo made_up = registry_.describe(unattributed_time);
  const std::size_t function = std::ranges::find(profile.functions, made_up) - profile.functions.begin();
  const Thread& thread = profile.threads.front();
  double all_ms = 0, unattributed_ms = 0;
  for (const Sample& sample : thread.samples) {
    all_ms += sample.duration_ms;
    if (profile.function_of(thread.paths[sample.path]) == function) unattributed_ms += sample.duration_ms;
  }
  if (unattributed_ms <= std::max(all_ms / 50, options_.interval_ms)) return;
  warnings.add(has_timer()
                   ? concat("\"", made_up.name, "\" passed between two polls, in calls that sample mode does not see.")
                   : concat("\"", made_up.name,
                            "\" went to calls that are too short to measure without a timer, or to their "
                            "caller. For finer time, serve the page with the header ",
                            isolation_header, "."));
}

std::vector<Capability> Session::capabilities() const {
  std::vector<Capability> all = capabilities_of(options_, trigger_, offers_, heap_ ? &*heap_ : nullptr);
  // A script's lines have time, so sample mode has them too.
  if (script_lines_) std::ranges::find(all, "lines", &Capability::name)->state = CapabilityState::enabled;
  return all;
}

bool Session::has_memory() const { return gives_bytes(heap_ ? &*heap_ : nullptr, offers_); }

void Session::report_sample(const Sample& sample) {
  const CallNode& sampled = tree_.nodes()[sample.path];
  const bool may_be_idle = call_timer_ && sampled.function() == unattributed_time && sampled.parent() == 0;
  if (!listener_ || may_be_idle) return;
  std::vector<FunctionId> stack;
  NodeId node = sample.path;
  do {
    stack.push_back(tree_.nodes()[node].function());
    node = tree_.nodes()[node].parent();
  } while (node != 0);
  std::ranges::reverse(stack);
  listener_({.start_ms = sample.start_ms - start_ms_, .duration_ms = sample.duration_ms, .stack = stack});
}

double Session::poll_period_ms() const {
  constexpr double polls_per_interval = 5;
  if (has_timer()) return WorkBudget::default_period_ms;
  return std::min(options_.interval_ms / polls_per_interval, WorkBudget::default_period_ms);
}

Participant& Session::join(Runtime& runtime, CallStack& stack, Alarm& alarm, bool in_slice, bool in_import) {
  ++turns_;
  participants_.push_back({
      .runtime = runtime,
      .stack = stack,
      .alarm = alarm,
      .sampler = Sampler(stack, tree_, timeline_, options_.interval_ms, turns_),
      .in_slice = in_slice,
      .in_import = in_import,
      .turn = turns_,
  });
  if (timer_) timer_->add(alarm);
  return participants_.back();
}

void Session::part(Participant& participant) {
  advance();
  settle(participant);
  if (owner_ == &participant) {
    flush_spans(false);
    owner_ = nullptr;
  }
  if (timer_) timer_->remove(participant.alarm);
  participants_.remove_if([&participant](const Participant& other) { return &other == &participant; });
  choose_owner();
}

void Session::settle(Participant& participant) {
  end_traced_calls(participant, 0);
  participant.sampler.end_import();
  participant.sampler.settle();
}

void Session::advance_to(double now_ms) {
  if (owner_ != nullptr) ran_since_snapshot_ = true;
  if (call_timer_ && owner_ != nullptr) measure(*owner_, std::max(now_ms, now_ms_));
  if (heap_) heap_->advance_to(std::max(now_ms, now_ms_));
  if (now_ms <= now_ms_) return;
  if (owner_ != nullptr && owner_->in_import) {
    owner_->sampler.spend_in_import(now_ms_, now_ms);
  } else if (owner_ != nullptr && has_timer()) {
    owner_->sampler.spend_in_guest(now_ms_, now_ms);
  }
  now_ms_ = now_ms;
}

void Session::measure(Participant& owner, double now_ms) {
  using enum CallTimer::Outside;
  const bool has_filters = !options_.include.empty() || !options_.exclude.empty();
  const CallTimer::Outside outside = owner.runtime.may_be_idle() ? maybe_idle
                                     : has_filters               ? excluded_functions
                                                                 : nothing;
  const CallTimer::Claim claim = call_timer_->read(owner.stack, now_ms - now_ms_, outside);
  if (owner.in_import) return;
  if (script_lines_) script_lines_->sight_some(owner.stack, claim.depth, claim.duration_ms);
  const double start_ms = claim.duration_ms < now_ms - now_ms_ ? now_ms - claim.duration_ms : now_ms_;
  owner.sampler.spend_on(std::nullopt, now_ms_, start_ms);
  owner.sampler.spend_on(claim.path, start_ms, now_ms);
  // The stretch in which an interval ends is picked by time, as a tick would pick it.
  if (!spans_ || now_ms == now_ms_ || now_ms - spans_->seen_until_ms() < options_.interval_ms) return;
  spans_->sample_measured(owner.stack, claim.depth, now_ms);
}

double Session::skip_to(double now_ms) { return now_ms_ = std::max(now_ms_, now_ms); }

void Session::choose_owner() {
  const auto claim = [](const Participant& participant) { return std::pair(participant.in_slice, participant.turn); };
  Participant* next = nullptr;
  for (Participant& participant : participants_) {
    if (!participant.in_slice && !participant.in_import) continue;
    if (next == nullptr || claim(participant) > claim(*next)) next = &participant;
  }
  if (next == owner_) return;
  flush_spans(true);
  owner_ = next;
  if (spans_) spans_->resume(now_ms_);
}

bool Session::is_alone(const Participant& participant) const {
  return std::ranges::none_of(participants_, [&participant](const Participant& other) {
    return &other != &participant && (other.in_slice || other.in_import);
  });
}

void Session::begin_slice(Participant& participant) {
  if (owner_ != nullptr && owner_ != &participant) owner_->runtime.give_way();
  advance();
  participant.in_slice = true;
  participant.turn = ++turns_;
  choose_owner();
}

void Session::end_slice(Participant& participant) {
  advance();
  // Only a tick can tell the guest's time from the host's that went unseen.
  const bool is_all_guests = !participant.in_import && !participant.runtime.may_be_idle();
  if (has_timer() && is_all_guests) participant.sampler.sample_provisionally();
  participant.in_slice = false;
  choose_owner();
  if (!has_spans(participant)) return;

  // It sleeps on, so the flush takes nothing from it. Cut where the import began, so that a short sleep stays whole.
  if (spans_->is_flush_due(now_ms_)) {
    observe_import();
  } else {
    spans_->observe(participant.stack, participant.import_start_ms, participant.import_start_ms);
  }
  spans_->flush(participant.stack, true);
}

void Session::begin_import(Participant& participant) {
  advance();
  participant.in_import = true;
  participant.import_start_ms = now_ms_;
}

double Session::end_import(Participant& participant, bool is_hook) {
  advance();
  if (script_lines_) {
    participant.stack.resolve(tree_);
    script_lines_->sight_some(participant.stack, participant.stack.depth(), now_ms_ - participant.import_start_ms);
  }
  const bool slow = participant.sampler.end_import(is_hook);
  if (slow && has_spans(participant) && observe_import()) end_import_span(participant.stack);
  participant.in_import = false;
  if (!participant.in_slice) {
    choose_owner();
  } else if (slow) {
    flush_spans_if_due();
  }
  return now_ms_;
}

void Session::sample(Participant& participant, std::optional<double> at_ms, bool is_guests) {
  constexpr double stall_ms = 25;  // above a busy system's time slice
  CallStack& stack = participant.stack;
  const bool is_stalled = participant.sampler.waiting_ms() >= stall_ms + 2 * options_.interval_ms;
  const CallNode& path = is_stalled && participant.runtime.may_miss_calls()
                             ? tree_.leaf(tree_.root(), unattributed_time)
                             : stack.resolve(tree_);
  const double left_ms = at_ms ? std::max(now_ms_ - *at_ms, 0.0) : participant.sampler.waiting_before_stall_ms();
  if (script_lines_ && is_guests && &path == &stack.resolve(tree_)) {
    script_lines_->sight(stack, stack.depth(), participant.sampler.waiting_ms() - left_ms);
  }
  participant.sampler.sample(is_guests ? std::optional(path.id) : std::nullopt, left_ms);
  if (has_spans(participant)) spans_->sample(stack, std::min(at_ms.value_or(now_ms_), now_ms_));
}

void Session::sample_provisionally(Participant& participant) {
  if (participant.sampler.sample_provisionally() && has_spans(participant)) spans_->sample(participant.stack, now_ms_);
}

double Session::report_if_due() {
  constexpr double progress_period_ms = 5;
  flush_spans_if_due();
  if (!options_.on_progress || now_ms_ < progress_due_ms_) return now_ms_;
  options_.on_progress();
  progress_due_ms_ = skip_to(clock_.now_ms()) + progress_period_ms;
  return now_ms_;
}

// Both end with a second reading, which leaves their own work out of the time.

void Session::begin_timed_call(Participant& participant, std::int32_t* untimed, bool is_first, double now_ms) {
  CallStack& stack = participant.stack;
  const bool was_compiled = is_first && stack.depth() > 1 && stack[stack.depth() - 1].has(StackFrame::clocked);
  if (was_compiled) stack.note_reading();
  advance_to(now_ms);
  stack.top().notes &= ~StackFrame::clocked;
  call_timer_->begin(stack, untimed, participant.runtime.least_cycles());
  skip_to(clock_.now_ms());
}

double Session::end_timed_call(Participant& participant, double now_ms) {
  advance_to(now_ms);
  CallStack& stack = participant.stack;
  StackFrame& call = stack.top();
  const double duration_ms = call_timer_->end(stack, now_ms_);
  if (duration_ms >= options_.interval_ms / 2 && has_spans(participant) && !call.has(StackFrame::returned) &&
      registry_.kind_of(call.function) == FunctionKind::import) {
    spans_->observe(stack, now_ms_ - duration_ms, now_ms_);
    spans_->time_top(stack);
    end_import_span(stack);
  }
  report_if_due();
  skip_to(clock_.now_ms());
  return duration_ms;
}

void Session::begin_traced_call(Participant& participant, bool seeded) {
  CallStack& stack = participant.stack;
  if (!seeded) advance();
  stack.top().notes |= StackFrame::traced;
  participant.traced_calls.push_back({stack.depth(), stack.top().function, now_ms_, markers_.take_order()});
  if (has_spans(participant)) spans_->observe(stack, now_ms_, now_ms_);
}

void Session::pop_to(Participant& participant, std::uint32_t depth) {
  const bool ends_traced_call = !participant.traced_calls.empty() && participant.traced_calls.back().depth > depth;
  if (ends_traced_call) {
    advance();
    end_traced_calls(participant, depth);
    if (has_spans(participant)) {
      spans_->observe(participant.stack, now_ms_, now_ms_);
      spans_->close_to(depth);
    }
  }
  participant.stack.pop_to(depth);
  if (ends_traced_call) flush_spans_if_due();
}

void Session::switch_stack(Participant& participant, SuspendedStack& from, SuspendedStack& to) {
  const bool is_traced = !participant.traced_calls.empty() || !to.traced_calls.empty();
  if (is_traced || call_timer_) advance();
  if (is_traced && has_spans(participant)) observe_guest(participant.stack);
  from.traced_calls = participant.traced_calls;
  end_traced_calls(participant, 0);
  participant.stack.swap(from.stack);
  participant.stack.swap(to.stack);
  participant.traced_calls.swap(to.traced_calls);
  if (is_traced && has_spans(participant)) spans_->observe(participant.stack, now_ms_, now_ms_);
  for (TracedCall& call : participant.traced_calls) call.start_ms = now_ms_;
}

void Session::discard_time(Participant& participant) {
  if (owner_ != &participant) return;
  flush_spans(true);
  participant.import_start_ms = skip_to(clock_.now_ms());
}

double Session::leave_out_since(double start_ms) {
  advance_to(start_ms);
  const double end_ms = clock_.now_ms();
  if (end_ms - start_ms >= options_.interval_ms / 2) flush_spans(true);
  return skip_to(end_ms);
}

void Session::end_traced_calls(Participant& participant, std::uint32_t depth) {
  for (auto& calls = participant.traced_calls; !calls.empty() && calls.back().depth > depth; calls.pop_back()) {
    markers_.add_call(calls.back().function, calls.back().start_ms, now_ms_, calls.back().order);
  }
}

void Session::observe_guest(CallStack& stack) {
  if (has_timer()) return spans_->sample(stack, now_ms_);
  stack.resolve(tree_);
  spans_->sample_measured(stack, stack.clocked_depth(), now_ms_);
}

/// Shows the owner's open import until now. Returns whether it has a frame of its own.
bool Session::observe_import() {
  CallStack& stack = owner_->stack;
  spans_->observe(stack, owner_->import_start_ms, now_ms_);
  const bool has_frame = stack.depth() != 0 && registry_.kind_of(stack.top().function) == FunctionKind::import;
  if (has_frame) spans_->time_top(stack);
  return has_frame;
}

void Session::end_import_span(CallStack& stack) {
  if (stack.top().has(StackFrame::traced)) return;
  stack.top().notes |= StackFrame::returned;
  spans_->close_to(stack.depth() - 1);
}

void Session::flush_spans(bool continues) {
  if (!spans_ || owner_ == nullptr) return;
  CallStack& stack = owner_->stack;
  if (owner_->in_import) {
    observe_import();
  } else if (stack.depth() != 0 || call_timer_) {
    observe_guest(stack);
  } else {
    spans_->extend_to(now_ms_);
    spans_->close_to(0);
  }
  spans_->flush(stack, continues);
  // The sink's time is nobody's.
  spans_->resume(skip_to(clock_.now_ms()));
}

void Session::flush_spans_if_due() {
  if (spans_ && spans_->is_flush_due(now_ms_)) flush_spans(true);
}

}  // namespace wasmscope
