#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "capi/overhead_tally.hpp"
#include "recorder/function_registry.hpp"
#include "recorder/hooks.hpp"
#include "recorder/script_host.hpp"
#include "recorder/timing/call_timing.hpp"
#include "wasmscope/hooks.h"

namespace wasmscope {

/// The runtime behind wasmscope/hooks.h, which documents each call. It keeps the callers' stacks whether or not a
/// profile runs, so that tokens outlast a start or a stop, and plays them into the Recorder while one does.
/// While its caller is the guest of a ScriptHost, it plays them into that instead.
class Tracker final : public Runtime {
 public:
  explicit Tracker(Recorder& recorder);

  wasmscope_function add(const FunctionInfo& function, bool is_listed, std::uint32_t variant);
  InstrumentationFlags flags(wasmscope_function function);
  void set_cost(wasmscope_function function, OverheadTally::Kind kind, double ns);
  void rehearse(bool on);

  [[gnu::always_inline]] wasmscope_token enter(wasmscope_function function) {
    const Work now = steps_ += steps_per_hook;
    const wasmscope_token call = top_ + 1;
    if (call < ceiling_ && function < inline_count_ && !is_poll_due(now) && try_enter_plain(function, call))
        [[likely]] {
      return call;
    }
    return try_enter_apart(function) ? top_ : enter_slowly(function, false, 0);
  }

  [[gnu::always_inline]] wasmscope_token enter_sized(wasmscope_function function, std::uint32_t size) {
    const bool is_large = function < function_count_ && functions_[function].is_large(size);
    return is_large ? enter_slowly(function, false, size) : enter(function);
  }

  [[gnu::always_inline]] void leave(wasmscope_token call) {
    const Work now = steps_ += steps_per_hook;
    if (call == top_ && call > floor_ && !is_poll_due(now)) [[likely]] {
      top_ = call - 1;
      hooks_.leave_untimed(frames_[static_cast<std::uint32_t>(call)].below);
    } else {
      unwind(call, 1);
    }
  }

  [[gnu::always_inline]] std::uint32_t poll(std::uint32_t steps) {
    steps_ += steps;
    if (state_ == State::running && hooks_.counts_calls()) hooks_.counted_node().polled_steps += steps;
    check_timer();
    const Work left = hooks_.work_until_poll(steps_);
    return left != 0 && left <= max_steps_left ? static_cast<std::uint32_t>(left) : poll_slowly();
  }

  bool wants_lines() const { return wants_lines_ && !is_rehearsing_; }
  void reach_line(std::uint32_t line);

  bool was_hosted() const { return was_hosted_; }
  bool begin_own_work();
  void end_own_work();

  wasmscope_token seed(wasmscope_function function) { return enter_slowly(function, true, 0); }
  void resume(wasmscope_token call) { unwind(call, 0); }
  void pause();
  void pause_late();

  wasmscope_stack create_stack();
  wasmscope_stack switch_stack(wasmscope_stack stack);
  void destroy_stack(wasmscope_stack stack);

  bool wants_memory() const { return wants_memory_ && !is_rehearsing_; }
  wasmscope_heap create_heap();
  void destroy_heap(wasmscope_heap heap);
  wasmscope_path callee_path(wasmscope_path caller, wasmscope_function function);
  [[gnu::always_inline]] void allocate(wasmscope_heap heap, std::uintptr_t address, std::size_t size) {
    if (!records_blocks_ || address == 0) return;
    if (state_ == State::running && depth() != 0 && !function_at(depth()).is_builtin) {
      note_block(address, size, heap, hooks_.current_frame().node->id);
    } else {
      note_block_slowly(address, size, heap, BlockEvent::innermost);
    }
  }
  void allocate_at(wasmscope_path path, wasmscope_heap heap, std::uintptr_t address, std::size_t size);
  [[gnu::always_inline]] void free(wasmscope_heap heap, std::uintptr_t address) {
    if (!records_blocks_) return;
    may_batch() ? note_block(address, 0, heap, BlockEvent::freed)
                : note_block_slowly(address, 0, heap, BlockEvent::freed);
  }
  void count_memory_steps(std::uint32_t steps) {
    if (records_blocks_ && may_batch()) note_block(0, steps, 0, BlockEvent::steps);
    if (state_ == State::hosted) host().allow_for_steps(steps);
  }
  void deny_memory(std::string reason);

  void watch(wasmscope_watcher watcher, void* context);
  void unwatch(wasmscope_watcher watcher, void* context) { std::erase(watchers_, std::pair(watcher, context)); }

  Recorder& recorder() const { return recorder_; }

 private:
  /// A call and a return take about this many of an interpreter's simple operations each.
  static constexpr Work steps_per_hook = 4;
  static constexpr Work max_steps_left = 1 << 22;
  static constexpr NodeId cached_paths = 4096;

  enum class State : std::uint8_t {
    off,      // no profile runs, or this is a rehearsal
    idle,     // outside a slice
    running,  // in one
    timing,   // and the top frame is a builtin that is being timed, under a timer
    hosted,   // the ScriptHost has the calls and takes the time
  };

  struct Function {
    FunctionId id = no_function;
    bool is_builtin = false;
    bool is_listed = true;
    bool is_hidden = false;        // known to have no flags
    std::int32_t plain_calls = 0;  // so many more need neither its flags nor the clock

    // For a builtin.
    CallTiming timing;
    std::int32_t untimed = 0;        // in place of plain_calls, for one that is traced or hidden
    std::uint32_t quick_size = 128;  // the largest that a quick call has had

    bool is_large(std::uint32_t size) const { return size / 2 >= quick_size; }
  };

  struct Frame {
    wasmscope_function function = 0;
    Hooks::Token below = 0;  // the Recorder's depth, which is less than ours where functions are filtered out
                             // or, if there is a `host_`, the ScriptHost::Call that runs while this frame is the top
  };

  struct Stack {
    std::vector<Frame> frames = std::vector<Frame>(8);  // calls are at 1 to depth
    std::uint32_t depth = 0;                            // while it is not current
    std::uint64_t profile = 0;                          // the one that `suspended` belongs to
    SuspendedStack suspended;
    std::vector<std::uint32_t> lines;  // by depth, the latest that was reached there
  };

  /// An allocation, a free, or `size` steps of the work to catch those.
  struct BlockEvent {
    static constexpr NodeId freed = ~NodeId{0}, steps = freed - 1, innermost = freed - 2;

    std::uintptr_t address;
    std::size_t size;
    wasmscope_heap heap;
    NodeId path;     // that gets the bytes, or one of the above
    NodeId running;  // that got the time
    std::uint32_t line;
  };
  static constexpr std::uint32_t blocks_per_batch = 4096;

  Work work() const override { return 0; }
  bool counts_instructions() const override { return false; }
  bool may_miss_calls() const override;
  std::vector<Overhead> overheads(const CallTree& tree) const override;
  void profile_will_change(const ProfileOptions* options) override;
  void flags_changed() override;
  void give_way() override { ceiling_ = 0; }
  void host_ends(ScriptHost& host) override;

  /// A native timer trips the alarm by itself.
  [[gnu::always_inline]] void check_timer() {
#ifdef __EMSCRIPTEN__
    hooks_.check_timer();
#endif
  }
  [[gnu::always_inline]] bool is_poll_due(Work now) {
    check_timer();
    return hooks_.poll_due(now);
  }

  [[gnu::always_inline]] std::uint32_t depth() const { return static_cast<std::uint32_t>(top_); }
  wasmscope_stack current() const { return static_cast<wasmscope_stack>(top_ >> 32); }
  bool exists(wasmscope_stack stack) const { return stack < stacks_.size() && stacks_[stack] != nullptr; }

  Stack& stack() const { return *stacks_[current()]; }
  [[gnu::always_inline]] Function& function_at(std::uint32_t depth) { return functions_[frames_[depth].function]; }
  /// A function that stands for no code.
  FunctionId add_own(const std::string& name);
  static HeapLedger::Space space_of(wasmscope_heap heap);
  NodeId allocating_path();
  NodeId outside_path();
  /// The ledger's work would count for the functions that allocate, so it is done in batches, off the clock.
  [[gnu::always_inline]] void note_block(std::uintptr_t address, std::size_t size, wasmscope_heap heap, NodeId path) {
    const StackFrame& running = hooks_.current_frame();
    waiting_blocks_[waiting_count_] = {address, size, heap, path, running.node->id, running.line()};
    if (++waiting_count_ == blocks_per_batch) enter_blocks_in_ledger();
  }
  [[gnu::always_inline]] bool is_on_the_clock() const { return state_ == State::running || state_ == State::timing; }
  /// A host may have entered the same block, and must not enter another before the twin is withdrawn.
  [[gnu::always_inline]] bool may_batch() const { return is_on_the_clock() || is_rehearsing_; }
  void note_block_slowly(std::uintptr_t address, std::size_t size, wasmscope_heap heap, NodeId path);
  void enter_blocks_in_ledger();
  void enter_in_ledger(const BlockEvent& event, HeapLedger& ledger);

  void push(wasmscope_function function, Hooks::Token below);
  /// Sets the limits of the inline paths. It follows every change of the state or of the stack that they did not make.
  void fence();
  void use_frames_of(wasmscope_stack stack);
  void seed_frames();
  /// Of a call that is entered anew, or 0.
  std::uint32_t line_at(std::uint32_t depth);

  wasmscope_token enter_slowly(wasmscope_function function, bool seeded, std::uint32_t size);
  [[gnu::always_inline]] bool try_enter_plain(wasmscope_function function, wasmscope_token call) {
    Function& known = functions_[function];
    Hooks::Token below = 0;
    if (known.plain_calls <= 0 || !hooks_.try_enter<false>(known.id, 0, below)) [[unlikely]] {
      return false;
    }
    --known.plain_calls;
    frames_[static_cast<std::uint32_t>(call)] = {function, below};
    top_ = call;
    return true;
  }
  bool try_enter_apart(wasmscope_function function);
  void count_hidden_call(const Function& function);
  /// Pops to the call, and `more` frames further.
  void unwind(wasmscope_token call, std::uint32_t more);
  std::uint32_t poll_slowly();
  ScriptHost* calling_host() const {
    ScriptHost* const jit = recorder_.script_host;
    return jit != nullptr && jit->is_calling() ? jit : recorder_.importing_host;
  }
  bool is_hosted() const { return host_ != nullptr; }
  ScriptHost& host() const { return *host_; }
  ScriptHost::Call hosted_call(std::uint32_t depth) const { return frames_[depth].below; }
  ScriptHost::Call enter_host(wasmscope_function function, ScriptHost::Call caller, bool seeded);
  void leave_host(std::uint32_t kept, bool has_returned);
  void switch_host();
  void restore_hosted_lines();
  std::uint32_t poll_host();
  void change_sides(ScriptHost* next);
  wasmscope_mode mode_for(const ProfileOptions& options) const;
  void run();
  void rest();
  void time_builtin(Function& builtin, std::uint32_t size);
  void end_timing();
  void note_sized_call(double duration_ms);

  Work steps_ = 0;
  wasmscope_token top_ = 0;  // the current stack and its depth
  // Only calls between these two are entered and left inline. Those below may be traced, timed or outermost.
  wasmscope_token floor_ = 0;
  wasmscope_token ceiling_ = 0;
  Frame* frames_ = nullptr;  // the current stack's
  std::uint32_t function_count_ = 1;
  std::uint32_t inline_count_ = 1;  // the same, or 0 once the tree has outgrown the cache
  std::vector<Function> functions_ = std::vector<Function>(1);
  Hooks hooks_;

  State state_ = State::off;
  bool paused_ = false;
  bool is_rehearsing_ = false;
  bool ran_before_rehearsal_ = false;
  std::uint32_t timed_size_ = 0;  // 0 unless the call is timed out of turn, for its size

  std::optional<Chore> own_work_;
  ScriptHost* host_ = nullptr;
  bool was_hosted_ = false;  // in this profile
  Work host_poll_due_ = 0;
  std::vector<wasmscope_stack> latest_stacks_;  // by an outermost ScriptHost::Call, the one whose lines the host has

  bool wants_lines_ = false;
  bool has_offered_lines_ = false;

  bool wants_memory_ = false;
  bool records_blocks_ = false;  // not yet in the watchers of a profile that is about to start
  bool has_blocks_ = false;      // in this profile
  std::vector<BlockEvent> waiting_blocks_;
  std::uint32_t waiting_count_ = 0;
  wasmscope_path highest_path_ = 0;  // that this profile has handed out
  FunctionId outside_ = no_function;
  wasmscope_heap heaps_made_ = 0;
  std::vector<wasmscope_heap> live_heaps_;
  std::vector<std::string> early_denials_;  // from watchers, who are called before their profile exists

  Recorder& recorder_;
  std::vector<wasmscope_function> function_by_id_;
  OverheadTally tally_;
  std::vector<std::unique_ptr<Stack>> stacks_;
  std::vector<wasmscope_stack> free_stacks_;
  std::vector<std::pair<wasmscope_watcher, void*>> watchers_;
  std::uint64_t profile_ = 1;
  std::uint64_t entered_in_profile_ = 0;  // the latest one that has seen a call
  Random random_;
};

/// From now on the C hooks record into `recorder`, and what they handed out before is void. It must last until the
/// next such call; null goes back to a Recorder of their own.
void bind_hooks_to(Recorder* recorder);
/// The one that they record into.
Recorder& hooked_recorder();

}  // namespace wasmscope
