#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "recorder/hooks.hpp"
#include "runtime/jit/abi.hpp"
#include "runtime/jit/record/hook_meter.hpp"
#include "runtime/jit/record/script_paths.hpp"
#include "runtime/jit/record/tick_log.hpp"

namespace wasmscope::jit {

/// A rewritten function, by its Tag.
struct TaggedFunction {
  FunctionId id = 0;
  std::uint32_t module = 0;  // its place among the LoadedModules
  Shape shape;
  bool has_run = false;  // until then the engine may not have compiled it
};

/// Null where the time is the profiler's own, or the host's at the root. Entering a function is about half probes and
/// half the call itself, so the two take turns.
const Node* place_of(const TickLog::Tick& tick, bool is_probes_turn);

/// Tells the Hooks where rewritten code spends its time, for the length of one profile.
///
/// The Hooks' stack is brought up to date only when they are about to look at it: with a timer, to the position of each
/// tick; with none, at each reading of the clock. When the host gets control, in an import or by a return, that stay is
/// timed if such stays are long. The time of the others is found like the guest's own.
class Timekeeper {
 public:
  /// The host has control, at `shared.outside`. The Nodes have no CallTimings yet.
  Timekeeper(Recorder& recorder, Hooks& hooks, Shared& shared, const std::vector<TaggedFunction>& functions,
             const ScriptPaths& scripts);

  bool has_timer() const { return ticks_.has_value(); }
  /// Whether the host may have had control at the root since the clock was read.
  bool may_be_idle() const { return may_be_idle_; }

  void poll(Node& node);
  void take_ticks();
  /// Callbacks of the profiler's own, with no probes, have run for at most so long. They are too brief to say so when
  /// they begin, so that much of the time in indirect calls is taken for theirs.
  void allow_for_callbacks(double duration_ms);
  /// ScriptPaths has come to hide more.
  void show_anew();
  /// Before a memory.atomic.wait, which a poll follows.
  void begin_wait(Node& node);
  /// The function of `node` is about to run for the first time, so the engine may just have compiled it.
  void first_call(const Slot& slot, Node& node);
  void begin_traced_call(Node& node);
  void end_traced_calls(Node& caller);
  /// With no timer: calls have been made from `before`, and will be from `after`, with no call or return between them.
  void switch_callers(const Node& before, const Node& after);
  /// The profile's path for bytes that are allocated at `node`, where control is. With no frame there, that of
  /// `allocator` if it has one.
  NodeId path_for_bytes(const Node& node, const TaggedFunction* allocator);
  /// Another coroutine runs, perhaps on the same paths.
  void note_switch() { has_switched_ = true; }
  /// The path of the nearest call of that script function, or else of the running one.
  NodeId path_for_script_bytes(const Node& running, FunctionId function);

  /// Node::untimed has run out. With a timer, that is in an import, and end_stay() follows.
  void begin_timed_call(Node& node);
  void end_timed_call(Node& node);
  /// A call from `outside` has returned, and Node::untimed_returns has run out.
  void return_to(Node& outside);
  /// The guest gets control, and is at `node`. Needed only while Shared::is_timing is set.
  void end_stay(Node& node);
  /// A trap gave the host control, unseen, at some time since the latest poll.
  void after_trap(Node& outside);
  /// The host has had control since the guest last ran, and keeps it for a long time.
  void rest_at(Node& outside);

 private:
  struct Frame {
    const Node* node;
    std::uint64_t calls;  // tells one call on this path from the next
    Hooks::Token token;
  };
  struct Stay {
    Node* node = nullptr;
    CallTiming* timing = nullptr;
    std::int32_t* untimed = nullptr;
    double start_ms = 0;
    bool is_wait = false;
  };

  InstrumentationFlags flags_of(const Node& node) const;
  FunctionId id_of(const Node& node) const { return functions_[node.tag].id; }
  void show(const Node& running);
  const Node* place(const TickLog::Tick& tick);
  /// Samples the unread ticks, each at the Node that `node_of` makes of it. Those that it makes none of are nobody's.
  void take_ticks(const auto& node_of);
  void begin_stay(Node& node, CallTiming*& timing, std::int32_t& untimed);
  void hand_over(Node& node);

  Recorder& recorder_;
  Hooks& hooks_;
  Shared& shared_;
  const std::vector<TaggedFunction>& functions_;
  const ScriptPaths& scripts_;
  std::optional<TickLog> ticks_;
  std::vector<Frame> frames_;  // the path that the Hooks' stack shows, with the calls that the profile hides
  std::vector<const Node*> unshown_;
  std::deque<CallTiming> timings_;
  Stay stay_;
  bool has_switched_ = false;
  struct {
    const Node* running = nullptr;
    FunctionId function = 0;
    NodeId path = 0;
  } script_bytes_;
  std::optional<HookMeter> hook_meter_;  // with no timer
  const Node* first_called_ = nullptr;
  const Slot* compiled_through_ = nullptr;  // during first_call()
  double callbacks_ms_ = 0;
  bool may_be_idle_ = false;
  bool is_probes_turn_ = false;
  Random random_;
};

}  // namespace wasmscope::jit
