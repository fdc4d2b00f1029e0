#include "profiler/tracker.hpp"

#include <algorithm>
#include <limits>

#include "profiler/error.hpp"

namespace wasmscope {
namespace {

wasmscope_mode public_mode(Mode mode) { return mode == Mode::exact ? WASMSCOPE_EXACT : WASMSCOPE_SAMPLE; }

}  // namespace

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
    function_by_id_[id] = static_cast<wasmscope_function>(functions_.size());
    functions_.push_back({.id = id, .is_builtin = function.kind == FunctionKind::builtin, .is_listed = is_listed});
  }
  return function_by_id_[id];
}

InstrumentationFlags Tracker::flags(wasmscope_function function) {
  if (function == 0 || function >= functions_.size() || !functions_[function].is_listed) return 0;
  const InstrumentationFlags flags = recorder_.flags(functions_[function].id);
  if ((flags & instrument::timed) != 0) traces_ = true;
  return flags;
}

wasmscope_token Tracker::enter_slowly(wasmscope_function function, bool seeded) {
  run();
  if (state_ == State::off) return push(function, 0);
  poll_slowly();
  if (function < functions_.size() && functions_[function].is_builtin && functions_[function].timed_from <= steps_) {
    set_aside_stall();
  }
  const Hooks::Token below = hooks_.depth();
  const InstrumentationFlags shown = flags(function);
  if (shown != 0 && seeded) hooks_.seed(functions_[function].id);
  if (shown != 0 && !seeded) hooks_.enter(functions_[function].id, 0);
  const wasmscope_token call = push(function, below);
  if (function >= functions_.size()) return call;

  Function& known = functions_[function];
  if (!known.is_builtin) {
    if (shown == instrument::frame) known.plain_until = std::numeric_limits<Work>::max();
  } else if (known.timed_from <= steps_) {
    hooks_.begin_import(steps_);
    state_ = State::timing;
  }
  return call;
}

void Tracker::unwind(wasmscope_token call, std::uint32_t more) {
  const auto stack = static_cast<wasmscope_stack>(call >> 32);
  const auto call_depth = static_cast<std::uint32_t>(call);
  if (!exists(stack) || call_depth == 0) return;
  if (stack != current()) switch_stack(stack);
  if (call_depth > depth()) return;
  run();
  const std::uint32_t kept = call_depth - more;
  if (kept == depth()) return;
  if (state_ != State::off) {
    poll_slowly();
    hooks_.leave(frames_[kept + 1].below, 0);
  }
  top_ -= depth() - kept;
  // A coroutine that ends is about to switch back, so only the main stack's end is the end of the slice.
  if (top_ == 0) rest();
}

std::uint32_t Tracker::poll_slowly() {
  constexpr Work steps_between_idle_polls = 1000;
  if (state_ != State::running || depth() == 0) return steps_between_idle_polls;
  if (hooks_.poll_due(steps_)) {
    set_aside_stall();
    hooks_.poll(steps_);
  }
  return static_cast<std::uint32_t>(std::clamp<Work>(hooks_.work_until_poll(steps_), 1, max_steps_left));
}

void Tracker::run() {
  paused_ = false;
  if (state_ == State::timing) end_timing();
  if (state_ != State::idle) return;
  hooks_.begin_slice(steps_);
  state_ = State::running;
}

void Tracker::rest() {
  if (state_ == State::timing) end_timing();
  if (state_ != State::running) return;
  set_aside_stall();
  hooks_.end_slice(steps_);
  state_ = State::idle;
}

/// Also ends it when the builtin calls back: the rest of that call is sampled like a script's.
void Tracker::end_timing() {
  // Timing a call costs up to a microsecond. A slow call earns the next ones their timing, in proportion to its length.
  constexpr double slow_ms = 0.02;
  constexpr double calls_earned_per_ms = 200;
  constexpr std::int32_t always_timed_calls = 8;
  constexpr std::int32_t max_gap_log2 = 17;

  const double duration_ms = hooks_.end_import();
  state_ = State::running;
  const wasmscope_function function = frames_[depth()].function;
  Function& builtin = functions_[function];
  if (duration_ms >= slow_ms) {
    const auto earned = static_cast<std::int32_t>(std::min(duration_ms, 1000.0) * calls_earned_per_ms);
    builtin.quick_calls = std::min(builtin.quick_calls, -earned);
  } else if (builtin.quick_calls < max_gap_log2) {
    ++builtin.quick_calls;
  }
  if (builtin.quick_calls < always_timed_calls) return;
  builtin.timed_from = steps_ + static_cast<Work>((1 << builtin.quick_calls) * random_.between(0.5, 1.5));
  if (flags(function) == instrument::frame) builtin.plain_until = builtin.timed_from;
}

/// One step of the many since the last reading was slow, and its call may be long over: the current one is not to
/// blame.
void Tracker::set_aside_stall() {
  constexpr double stall_ms = 25;  // above a busy system's time slice
  constexpr std::int32_t calls_timed_after_stall = 1000;
  const double duration_ms = hooks_.unwatched_ms();
  if (duration_ms < stall_ms) return;

  const std::string name = "(unattributed time)";
  const FunctionId id = functions_[add({.name = name, .raw_name = name, .kind = FunctionKind::builtin}, true, 0)].id;
  SuspendedStack& own = stacks_[current()]->suspended;
  SuspendedStack aside;
  hooks_.switch_stack(own, aside, false);
  hooks_.enter_untimed(id);
  hooks_.reassign(duration_ms, true);
  hooks_.switch_stack(aside, own, true);
  recorder_.warn(concat("\"", name, "\" passed between two polls: in a builtin that is usually quick, in one long ",
                        "operation, or outside the interpreter. To time every call of a builtin, trace it."));
  for (Function& function : functions_) {
    if (!function.is_builtin) continue;
    function.plain_until = function.timed_from = 0;
    function.quick_calls = std::min(function.quick_calls, -calls_timed_after_stall);
  }
}

void Tracker::pause() {
  rest();
  paused_ = true;
}

void Tracker::pause_late() {
  if (state_ == State::running || state_ == State::timing) hooks_.discard_time();
  pause();
}

void Tracker::grow() {
  std::vector<Frame>& frames = stacks_[current()]->frames;
  frames.resize(frames.size() * 2);
  frames_ = frames.data();
  capacity_ = frames.size();
}

void Tracker::use_frames_of(wasmscope_stack stack) {
  Stack& next = *stacks_[stack];
  frames_ = next.frames.data();
  capacity_ = next.frames.size();
  top_ = wasmscope_token{stack} << 32 | next.depth;
}

void Tracker::seed_frames() {
  for (Frame* frame = frames_ + 1; frame <= frames_ + depth(); ++frame) {
    frame->below = hooks_.depth();
    if (flags(frame->function) != 0) hooks_.seed(functions_[frame->function].id);
  }
  stacks_[current()]->profile = profile_;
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
    if (state_ != State::off) {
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

void Tracker::watch(wasmscope_watcher watcher, void* context) {
  watchers_.emplace_back(watcher, context);
  if (state_ != State::off) watcher(context, public_mode(hooks_.counts_calls() ? Mode::exact : Mode::sample));
}

void Tracker::profile_will_change(const ProfileOptions* options) {
  // A watcher that runs a garbage collector may end another's life.
  for (const auto& watcher : std::vector(watchers_)) {
    if (std::ranges::find(watchers_, watcher) == watchers_.end()) continue;
    watcher.first(watcher.second, options != nullptr ? public_mode(options->mode) : WASMSCOPE_OFF);
  }
  if (options != nullptr) {
    // The slice is begun here so that the profile finds it open, as it does any other runtime's.
    if (depth() != 0 && !paused_) hooks_.begin_slice(steps_);
  } else if (state_ == State::timing) {
    end_timing();
  }
}

void Tracker::flags_changed() {
  if (!recorder_.is_profiling()) {
    rest();
    state_ = State::off;
    return;
  }
  ++profile_;
  traces_ = false;
  for (Function& function : functions_) {
    function = {.id = function.id, .is_builtin = function.is_builtin, .is_listed = function.is_listed};
  }
  seed_frames();
  state_ = depth() != 0 && !paused_ ? State::running : State::idle;
}

}  // namespace wasmscope
