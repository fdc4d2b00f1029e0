#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "recorder/call_stack.hpp"
#include "recorder/capabilities.hpp"
#include "recorder/heap_ledger.hpp"
#include "recorder/line_counts.hpp"
#include "recorder/recorder.hpp"
#include "recorder/timing/alarm.hpp"
#include "recorder/timing/call_timer.hpp"
#include "recorder/timing/overhead.hpp"
#include "recorder/timing/work_budget.hpp"

namespace wasmscope {

class ChoreMeter;
class ScriptLines;
struct Participant;

/// What the Recorder asks of a runtime.
class Runtime {
 public:
  virtual ~Runtime() = default;
  /// The count as of now. Asked only while the runtime is paused or inside an import.
  virtual Work work() const = 0;
  /// A profile started or stopped and the Hooks' stack is empty: read the flags again, and seed() the live frames.
  virtual void flags_changed() = 0;
  /// A profile is about to start with these options, or to stop if they are null.
  virtual void profile_will_change(const ProfileOptions* /*options*/) {}
  /// If not, its work only paces the polls, and it gives 0 to enter, leave and work().
  virtual bool counts_instructions() const { return true; }
  /// With no timer, untimed calls get at least the time that this makes of their counts.
  virtual LeastCycles least_cycles() const { return {}; }
  /// Whether the host may have had control in this slice, unseen, while the stack was empty.
  virtual bool may_be_idle() const { return false; }
  /// Another runtime is about to run. One that has let the host go on unseen must now say so.
  virtual void give_way() {}
  /// See Recorder::retire().
  virtual void host_ends(ScriptHost& /*host*/) {}
  /// Whether calls may begin and end between two polls without any hook.
  virtual bool may_miss_calls() const { return false; }
  /// For Counting::by_runtime, where calls are counted: add to the tree what has been counted since it last asked.
  virtual void publish_counts(CallTree& /*tree*/) {}
  /// What its hooks added to each path's time, by NodeId, where it knows.
  virtual std::vector<Overhead> overheads(const CallTree& /*tree*/) const { return {}; }
  /// The last word on a finished profile, for a runtime that could not give all that was asked.
  virtual void amend(Profile& /*profile*/) {}
};

/// The calls that one runtime makes into the Recorder.
class Hooks {
 public:
  /// The depth to go back to. Valid until the next Runtime::flags_changed().
  using Token = std::uint32_t;

  enum class Counting : std::uint8_t { by_hooks, by_runtime };

  /// Neither calls the runtime, and either may come in the middle of a profile.
  Hooks(Recorder& recorder, Runtime& runtime, Counting counting = Counting::by_hooks);
  ~Hooks();
  Hooks(const Hooks&) = delete;
  Hooks& operator=(const Hooks&) = delete;

  /// The runtime runs between these two. Other time is idle, unless an import is still open.
  void begin_slice(Work now);
  void end_slice(Work now);

  /// Whether no other runtime is in a slice or an import. Only while a profile runs.
  bool is_alone() const;

  /// Tested before every enter and leave, and on loop back-edges, whether or not a profile runs.
  [[gnu::always_inline]] bool poll_due(Work now) const { return alarm_.is_due(now); }
  /// A back-edge may test this instead, which is due less often under a TimerWatch.
  [[gnu::always_inline]] bool poll_due_in_loop(Work now) const { return alarm_.is_due_in_loop(now); }
  [[gnu::always_inline]] Work work_until_poll(Work now) const { return alarm_.work_left(now); }
  /// Samples the current stack if it is time to, sets the next deadline, and returns the clock's latest reading.
  double poll(Work now);
  /// Makes the next poll site fire. Safe in a signal handler and from another thread.
  void request_poll() { alarm_.trip(); }
  /// The same, and under a timer trigger that poll takes a sample.
  void tick() { alarm_.tick(); }
  /// Makes a poll due if a timer in a worker has ticked. It costs a call, but a runtime that makes it before every
  /// enter and leave never sees a tick late.
  [[gnu::always_inline]] void check_timer() {
    if (!timer_.has_ticked()) return;
    timer_.skip();
    tick();
  }

  /// poll() in its three steps, for a runtime that knows by itself when to sample. Only while a profile runs.
  /// This gives the time since the last reading to the guest, where it waits for a sample if there is a timer.
  double read_clock();
  /// The timer ticked at `at_ms`: the time that was waiting by then is the current stack's, or else nobody's.
  void sample(double at_ms, bool is_guests);
  void report_if_due();

  /// Whether a profile runs that has no timer, and so times calls: see CallTimer. enter() and leave() do that for
  /// Counting::by_hooks.
  bool times_calls() const;
  /// Only then.
  ChoreMeter& chores() const;
  /// For the top call. An engine may have compiled the function just before its first call, and that time is its own.
  void begin_timed_call(std::int32_t* untimed, double now_ms, bool is_first = false);
  /// Returns how long it took.
  double end_timed_call(double now_ms);
  double now_ms() const { return recorder_.clock().now_ms(); }
  /// If so, the call must end with leave().
  bool is_top_timed() { return stack_.top().has(StackFrame::timed | StackFrame::timed_out_of_turn); }

  /// False in sample mode under a timer, and with no profile, where a runtime may put off an enter until it polls.
  bool counts_calls() const { return counted_tree_ != nullptr; }
  /// current_node(), where calls are counted.
  [[gnu::always_inline]] CallNode& counted_node() { return *stack_.top().node; }

  /// The hot path, for a function that isn't traced: inline, with no call, clock or allocation in it.
  /// try_enter changes nothing and returns false when the general enter() is needed.
  template <bool counts_work = true>
  [[gnu::always_inline]] bool try_enter(FunctionId function, Work now, Token& token) {
    const Token depth = stack_.depth();
    if (stack_.is_full()) [[unlikely]] {
      return false;
    }
    if (counted_tree_ == nullptr) {
      stack_.push(function);
    } else {
      CallNode& caller = *stack_.top().node;
      CallNode* callee = counted_tree_->find(caller, function);
      if (callee == nullptr || callee->untimed == 0) [[unlikely]] {
        return false;
      }
      stack_.push(function).node = callee;
      ++callee->calls;
      --callee->untimed;
      if constexpr (counts_work) count_work_in(caller, now);
    }
    token = depth;
    return true;
  }
  /// No frame above the token's may be traced or timed.
  [[gnu::always_inline]] void leave_untimed(Token token, Work now) {
    count_work(now);
    stack_.pop_to(token);
  }
  /// The same, for a runtime that counts no instructions.
  [[gnu::always_inline]] void leave_untimed(Token token) { stack_.pop_to(token); }

  /// For any function that has the enter flag. leave() also closes every frame that was skipped above the token's.
  Token enter(FunctionId function, Work now);
  void leave(Token token, Work now);
  /// For an import whose every call has begin_import(), and so needs no other timing.
  Token enter_import(FunctionId function, Work now);
  /// Pushes a call that began before the profile did, outermost first. It is not counted as a call.
  Token seed(FunctionId function);
  /// The token that the next call will get.
  Token depth() const { return stack_.depth(); }

  /// Sets the current calls aside in `from`, and goes on with those in `to` if they are of this profile, else with
  /// none. It takes constant time. Only while a profile runs, and not inside an import.
  void switch_stack(SuspendedStack& from, SuspendedStack& to, bool is_of_this_profile);
  /// The runtime turns out to have been idle since the clock was last read. Only while a profile runs.
  void discard_time();
  /// Does work of the runtime's own, such as translating a function, and charges its time to nobody.
  void off_the_clock(const std::function<void()>& work);
  /// For Counting::by_runtime: pushes a frame, and never traces or times it.
  Token push(FunctionId function);
  /// Likewise for a runtime that knows the path of a live call, which it gets from callee_path().
  void push_path(CallNode& path, Work now);
  /// The same for a call that was set aside, which goes on being traced.
  void resume_path(CallNode& path, Work now);
  bool is_traced(FunctionId function) const;
  CallNode& path(NodeId node) const;
  const CallTree& tree() const;
  /// `caller` itself, if the running profile leaves the function out.
  CallNode& callee_path(CallNode& caller, FunctionId function);

  /// These four are for scripts, and only while a profile runs. The live call with this token is now at this line.
  void set_line(Token token, std::uint32_t line);
  ScriptLines& script_lines() const;
  /// The function has turned out to dispatch a script's calls: see find_dispatch_frames().
  void hide_around_scripts(FunctionId function);
  /// For a runtime that bounds its paths by itself.
  void raise_path_limit(std::size_t count);

  /// The running profile's options, or null.
  const ProfileOptions* options() const;
  /// Null unless the running profile wants memory.
  HeapLedger* heap() const;
  /// The current call path. Only while a profile runs.
  CallNode& current_node();
  /// The innermost frame, with its node. Likewise.
  [[gnu::always_inline]] StackFrame& current_frame() {
    if (counted_tree_ == nullptr && !stack_.top().has(StackFrame::resolved)) current_node();
    return stack_.top();
  }
  /// The path that was current when the live call with this token was made. Likewise.
  CallNode& node_below(Token token) {
    current_node();
    return *stack_[token].node;
  }
  /// The path of the function's innermost live call, if it has one. Likewise.
  std::optional<NodeId> innermost_path_of(FunctionId function);
  /// Likewise.
  LineCounts& lines() const;
  /// A program that is loaded or runs in this profile can give this feature, or else why not, as a clause such as
  /// "app.wasm has no allocator". Both do nothing with no profile.
  void offer(Feature feature);
  void deny(Feature feature, std::string reason);

  /// Bracket the host's work, inside the import's enter and leave if it has them, so that its time is charged to the
  /// current stack. A profile may start or stop, and slices may end and begin, between the two.
  void begin_import(Work now);
  /// Returns how long it took, or 0 with no profile. `is_hook` if it is known to lead to the C hooks.
  double end_import(bool is_hook = false);

 private:
  friend class Chore;
  friend class Recorder;

  [[gnu::always_inline]] void count_work_in(CallNode& node, Work now) {
    node.self_instructions += now - counted_work_;
    counted_work_ = now;
  }
  [[gnu::always_inline]] void count_work(Work now) {
    if (counted_tree_ != nullptr) count_work_in(*stack_.top().node, now);
  }
  Work instructions_in(Work work) const { return runtime_.counts_instructions() ? work : 0; }
  Token push_call(FunctionId function, bool seeded);
  Session& session() const { return *recorder_.session_; }
  void follow_timer(Work now);
  void arm(Work now);
  void join_profile();
  void forget_profile();

  // All that the hot path reads comes first, to share a cache line.
  Alarm alarm_;
  CallTree* counted_tree_ = nullptr;  // set only where these hooks count calls
  Work counted_work_ = 0;
  CallStack stack_;

  Recorder& recorder_;
  Runtime& runtime_;
  Counting counting_;
  Participant* participant_ = nullptr;  // set while a profile runs
  WorkBudget budget_;
  TimerWatch timer_;
  Work resumed_at_ = 0;  // the count when the guest last had to wait, for an import or a slice
  double polled_at_ms_ = 0;
  bool in_slice_ = false;
  bool in_import_ = false;
  bool ticked_before_import_ = false;
};

/// While it lives, the runtime does a brief work of its own, such as recording a block, whose time is nobody's. Such
/// work comes too often for Hooks::off_the_clock(). Only while a profile runs.
class Chore {
 public:
  explicit Chore(Hooks& hooks);
  ~Chore();
  Chore(const Chore&) = delete;
  Chore& operator=(const Chore&) = delete;

 private:
  enum class Method : std::uint8_t { none, by_clock, by_tick };

  bool has_ticked() const { return hooks_.alarm_.has_tick() || hooks_.timer_.has_ticked(); }

  Hooks& hooks_;
  Method method_ = Method::none;
  double start_ms_ = 0;
};

}  // namespace wasmscope
