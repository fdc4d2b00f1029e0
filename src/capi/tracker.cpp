#include "capi/tracker.hpp"

#include <algorithm>
#include <limits>

#include "base/error.hpp"
#include "profile/capabilities.hpp"

namespace wasmscope {

Tracker::Tracker(Recorder& recorder) : hooks_(recorder, *this), recorder_(recorder) {
  use_frames_of(create_stack());
  flags_changed();
}

wasmscope_function Tracker::add(const FunctionInfo& function, bool is_listed, std::uint32_t variant) {
  const std::string key = concat("hook ", std::to_underlying(function.kind), is_listed ? ' ' : '-', variant, ' ',
                                 function.line.value_or(0), ' ', function.file, '\0', function.name);
  const FunctionId id = recorder_.register_functions(key, 1, [function](std::uint32_t) { return function; });
  if (id >= function_by_id_.size()) function_by_id_.resize(id + 1);
  if (function_by_id_[id] == 0) {
    function_by_id_[id] = function_count_++;
    if (inline_count_ != 0) inline_count_ = function_count_;
    functions_.push_back({.id = id, .is_builtin = function.kind == FunctionKind::builtin, .is_listed = is_listed});
  }
  return function_by_id_[id];
}

FunctionId Tracker::add_own(const std::string& name) {
  const wasmscope_function function = add({.name = name, .raw_name = name, .kind = FunctionKind::builtin}, true, 0);
  return functions_[function].id;
}

InstrumentationFlags Tracker::flags(wasmscope_function function) {
  if (function == 0 || function >= function_count_ || !functions_[function].is_listed) return 0;
  return recorder_.flags(functions_[function].id);
}

void Tracker::set_cost(wasmscope_function function, OverheadTally::Kind kind, double ns) {
  if (function != 0 && function < function_count_) tally_.set_unit(functions_[function].id, kind, ns);
}

void Tracker::rehearse(bool on) {
  enter_blocks_in_ledger();
  if (std::exchange(is_rehearsing_, on) == on || !recorder_.is_profiling()) return;
  if (on) ran_before_rehearsal_ = state_ != State::idle;
  rest();
  state_ = on ? State::off : State::idle;
  if (!on && ran_before_rehearsal_) run();
  fence();
}

std::vector<Overhead> Tracker::overheads(const CallTree& tree) const {
  // A host finds the cost of the hooks by itself.
  return was_hosted_ ? std::vector<Overhead>() : tally_.by_path(tree);
}

/// An interpreter can measure only what a plain call costs. So a hidden one must cost no more, and the cache misses of
/// a large tree are a Chore.
bool Tracker::try_enter_apart(wasmscope_function function) {
  if (top_ + 1 >= ceiling_ || function >= function_count_ || is_poll_due(steps_)) return false;
  Function& known = functions_[function];
  if (inline_count_ == 0 && known.plain_calls > 0) {
    const Chore chore(hooks_);
    return try_enter_plain(function, top_ + 1);
  }
  if (!known.is_hidden) return false;
  if (known.is_builtin && !hooks_.times_calls()) {
    if (known.untimed <= 0) return false;
    --known.untimed;
  }
  count_hidden_call(known);
  ++top_;
  frames_[depth()] = {function, hooks_.depth()};
  return true;
}

void Tracker::count_hidden_call(const Function& function) {
  if (hooks_.counts_calls())
    tally_.count_hidden_call(hooks_.counted_node().id, hooks_.current_frame().line(), function.id);
}

wasmscope_token Tracker::enter_slowly(wasmscope_function function, bool seeded, std::uint32_t size) {
  if (function >= function_count_) function = 0;
  run();
  if (state_ == State::off) {
    if (depth() == 0) host_ = recorder_.importing_host;
    push(function, 0);
    return top_;
  }
  if (std::exchange(entered_in_profile_, profile_) != profile_ && !wants_lines_) {
    hooks_.deny(Feature::lines, script_lines_not_asked_for);
  }
  if (state_ == State::hosted) {
    push(function, enter_host(function, hosted_call(depth()), seeded));
    return top_;
  }
  poll_slowly();
  timed_size_ = size;
  Function& known = functions_[function];
  const InstrumentationFlags shown = flags(function);
  known.is_hidden = shown == 0;
  if (known.is_hidden && !seeded) count_hidden_call(known);
  // It may wait for long, and the heap's track must show what is live meanwhile.
  if (known.is_builtin) enter_blocks_in_ledger();
  push(function, hooks_.depth());
  if (shown != 0 && seeded) hooks_.seed(known.id);
  if (shown != 0 && !seeded) hooks_.enter(known.id, 0);
  if (hooks_.counts_calls() && !hooks_.times_calls() && hooks_.counted_node().id >= cached_paths) inline_count_ = 0;
  if (known.is_builtin && !hooks_.times_calls()) {
    time_builtin(known, size);
  } else if (shown == instrument::frame) {
    known.plain_calls = std::numeric_limits<std::int32_t>::max();
    if (known.is_builtin && size != 0 && !seeded && !hooks_.is_top_timed())
      hooks_.begin_timed_call(nullptr, hooks_.now_ms());
  }
  fence();
  return top_;
}

/// A builtin cannot poll, so a slow one would take the time that was waiting for the next tick.
void Tracker::time_builtin(Function& builtin, std::uint32_t size) {
  std::int32_t& untimed = builtin.plain_calls > 0 ? builtin.plain_calls : builtin.untimed;
  if (size == 0 && untimed > 0) return void(--untimed);
  hooks_.begin_import(steps_);
  state_ = State::timing;
}

/// At the builtin's return, or when it calls back.
void Tracker::end_timing() {
  const double duration_ms = hooks_.end_import();
  state_ = State::running;
  fence();
  Function& builtin = function_at(depth());
  if (timed_size_ != 0) return note_sized_call(duration_ms);
  const std::int32_t untimed = builtin.timing.note(duration_ms, CallTiming::spacing_with_timer_ms, 0, random_);
  (flags(frames_[depth()].function) == instrument::frame ? builtin.plain_calls : builtin.untimed) = untimed;
}

void Tracker::note_sized_call(double duration_ms) {
  constexpr double quick_ms = 0.02;
  const std::uint32_t size = std::exchange(timed_size_, 0);
  std::uint32_t& quick_size = function_at(depth()).quick_size;
  if (duration_ms < quick_ms && size != std::numeric_limits<std::uint32_t>::max())
    quick_size = std::max(quick_size, size);
}

/// In sample mode an interpreter may report its stack only when it polls.
bool Tracker::may_miss_calls() const {
  return !hooks_.counts_calls() && !wants_lines_ && !functions_[frames_[depth()].function].is_builtin;
}

void Tracker::unwind(wasmscope_token call, std::uint32_t more) {
  const auto target = static_cast<wasmscope_stack>(call >> 32);
  const auto call_depth = static_cast<std::uint32_t>(call);
  if (!exists(target) || call_depth == 0) return;
  if (target != current()) switch_stack(target);
  if (call_depth > depth()) return;
  run();
  const std::uint32_t kept = call_depth - more;
  if (kept == depth()) return;
  if (state_ == State::off) {
    top_ -= depth() - kept;
    return;
  }
  if (state_ == State::hosted) return leave_host(kept, more == 1 && call_depth == depth());
  if (timed_size_ != 0 && hooks_.is_top_timed()) note_sized_call(hooks_.end_timed_call(hooks_.now_ms()));
  poll_slowly();
  hooks_.leave(frames_[kept + 1].below, 0);
  top_ -= depth() - kept;
  // A coroutine that ends is about to switch back, so only the main stack's end is the end of the slice.
  if (top_ == 0) rest();
  fence();
}

std::uint32_t Tracker::poll_slowly() {
  constexpr Work steps_between_idle_polls = 1000;
  if (is_hosted() && state_ != State::off && depth() != 0 && !paused_) run();
  if (state_ == State::hosted) return poll_host();
  if (state_ != State::running || depth() == 0) return steps_between_idle_polls;
  if (is_poll_due(steps_)) {
    enter_blocks_in_ledger();
    hooks_.poll(steps_);
    fence();
  }
  return static_cast<std::uint32_t>(std::clamp<Work>(hooks_.work_until_poll(steps_), 1, max_steps_left));
}

void Tracker::run() {
  paused_ = false;
  if (state_ == State::timing) end_timing();
  if (state_ != State::off && host_ != calling_host()) change_sides(calling_host());
  if (state_ != State::idle) return;
  if (is_hosted()) {
    state_ = State::hosted;
    return switch_host();
  }
  hooks_.begin_slice(steps_);
  state_ = State::running;
  fence();
}

void Tracker::rest() {
  if (state_ == State::timing) end_timing();
  if (state_ != State::running && state_ != State::hosted) return;
  enter_blocks_in_ledger();
  is_hosted() ? host().switch_script(0) : hooks_.end_slice(steps_);
  state_ = State::idle;
  fence();
}

void Tracker::fence() {
  const bool is_inline = state_ == State::running;
  floor_ = is_inline ? top_ : std::numeric_limits<wasmscope_token>::max();
  ceiling_ = is_inline ? top_ - depth() + stack().frames.size() : 0;
}

void Tracker::pause() {
  rest();
  paused_ = true;
}

void Tracker::pause_late() {
  if (is_on_the_clock()) hooks_.discard_time();
  pause();
}

wasmscope_mode Tracker::mode_for(const ProfileOptions& options) const {
  return recorder_.counts_calls(options) || wants_lines_ ? WASMSCOPE_EXACT : WASMSCOPE_SAMPLE;
}

void Tracker::watch(wasmscope_watcher watcher, void* context) {
  watchers_.emplace_back(watcher, context);
  if (state_ != State::off) watcher(context, mode_for(*hooks_.options()));
}

void Tracker::profile_will_change(const ProfileOptions* options) {
  own_work_.reset();
  if (options != nullptr) {
    wants_memory_ = options->wants_memory();
    wants_lines_ = options->lines == true;
  }
  // A watcher that runs a garbage collector may end another's life.
  for (const auto& watcher : std::vector(watchers_)) {
    if (std::ranges::find(watchers_, watcher) == watchers_.end()) continue;
    watcher.first(watcher.second, options != nullptr ? mode_for(*options) : WASMSCOPE_OFF);
  }
  if (options != nullptr) {
    // The slice is begun here so that the profile finds it open, as it does any other runtime's.
    // An interpreter's guest may be between two slices of its run.
    if (calling_host() != nullptr || depth() == 0 || host_ == recorder_.script_host) host_ = calling_host();
    if (depth() != 0 && !paused_ && !is_hosted()) hooks_.begin_slice(steps_);
    return;
  }
  if (state_ == State::timing) end_timing();
  enter_blocks_in_ledger();
  if (!was_hosted_) tally_.tell_lines(hooks_);
}

void Tracker::flags_changed() {
  if (!recorder_.is_profiling()) {
    if (!is_hosted()) rest();
    state_ = State::off;
    wants_memory_ = records_blocks_ = wants_lines_ = has_offered_lines_ = has_blocks_ = was_hosted_ = false;
    waiting_count_ = highest_path_ = 0;
    tally_.forget_counts();
    early_denials_.clear();
    return fence();
  }
  ++profile_;
  inline_count_ = function_count_;
  wants_memory_ = records_blocks_ = hooks_.heap() != nullptr;
  if (records_blocks_) waiting_blocks_.resize(blocks_per_batch);
  wants_lines_ = hooks_.options()->lines == true;
  if (!live_heaps_.empty()) hooks_.offer(Feature::memory);
  for (std::string& reason : std::exchange(early_denials_, {})) hooks_.deny(Feature::memory, std::move(reason));
  for (Function& function : functions_) {
    function = {.id = function.id, .is_builtin = function.is_builtin, .is_listed = function.is_listed};
  }
  // The host may not have heard of the profile yet, and gets the calls at the next hook.
  if (!is_hosted()) seed_frames();
  state_ = depth() != 0 && !paused_ && !is_hosted() ? State::running : State::idle;
  fence();
}

}  // namespace wasmscope
