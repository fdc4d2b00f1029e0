#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recorder/hooks.hpp"
#include "recorder/script_host.hpp"
#include "runtime/jit/record/allocation_tracker.hpp"
#include "runtime/jit/record/block_counters.hpp"
#include "runtime/jit/record/function_meters.hpp"
#include "runtime/jit/record/loaded_module.hpp"
#include "runtime/jit/record/path_tree.hpp"
#include "runtime/jit/record/script_paths.hpp"
#include "runtime/jit/record/stack_guard.hpp"
#include "runtime/jit/record/timekeeper.hpp"
#include "runtime/jit/record/unfinished_entries.hpp"

namespace wasmscope::jit {

/// What JitRuntime asks of the JavaScript around it.
class JitHost {
 public:
  virtual ~JitHost() = default;
  /// Calls JitRuntime::end_task() once no WebAssembly is on the stack.
  virtual void schedule_end_of_task() = 0;
  /// From the engine's own stack trace: how many imports are open below the function that is being entered, or nothing
  /// if WebAssembly called it. `hook` is the index of the function that called Hook::resolve, and `entry_frames` how
  /// many frames the entry has below that one. Slow.
  virtual std::optional<std::uint32_t> open_imports(std::uint32_t hook, std::uint32_t entry_frames) = 0;
  /// False only if the engine's stack trace shows that no WebAssembly but the runtime's own is on the stack. Slow.
  virtual bool may_be_in_guest() = 0;
  /// Whether probe_stack() returns.
  virtual bool stack_has(StackRoom /*room*/) { return true; }
  /// Whether the engine has JSPI.
  virtual bool can_suspend() const = 0;
  /// The guest holds the thread, and this is a chance to do what cannot wait for its end, such as starting a profile.
  /// Returns whether that took time enough to be left out of the profile.
  virtual bool notify(bool will_block) = 0;
  /// A trap has ended a call that the host made to this module, while a profile ran. Returns false if the trap was
  /// the host's own way to end the call.
  virtual bool note_trap(const std::string& /*module*/) { return true; }
};

/// The slow paths of all the rewritten code of one thread. abi.hpp explains the fast ones.
class JitRuntime final : private Runtime, private ScriptHost {
 public:
  JitRuntime(Recorder& recorder, JitHost& host);
  ~JitRuntime() override { recorder_.script_host = nullptr; }

  Shared& shared() { return shared_; }
  Tag next_tag() const { return functions_.size(); }
  /// For a module that was rewritten with next_tag() as its first tag.
  void add_module(LoadedModule module, FunctionId first, const std::vector<Shape>& shapes);
  /// An instance is about to be made of the module that has this tag.
  void will_instantiate(Tag tag);
  /// JitHost::notify() is then called at every poll, also with no profile, and not only before a wait.
  void notify_at_polls();
  bool notifies_at_polls() const { return notifies_at_polls_; }
  FunctionMeters meters() const { return {tree_, functions_}; }

  /// The Hooks of abi.hpp.
  Node* resolve(Slot& slot, Tag tag);
  std::int64_t poll(Node& node, std::int64_t budget);
  void finish(Slot& slot);
  void begin_timing(Node& node);
  void end_timing(Node& node);
  void suspend();
  void resume(Node& node);
  void wait(Node& node);
  bool begin_allocation(std::uint32_t heap, Tag tag);
  void set_mark(Node& node, Mark mark) { blocks_.set_mark(node, mark); }
  void heap_event(Node& node);
  void find_go_callers(Node& trampoline);

  AllocationTracker& allocations() { return allocations_; }
  void end_task();

 private:
  /// Of the trampoline that ran last.
  struct Goroutines {
    analysis::GoStacks stacks;
    std::uint64_t whose = 0;  // its heap and its Tag
    Tag first_tag = 0;
    Node* entry = nullptr;      // its caller
    Node* outermost = nullptr;  // the first such, if Go has called the host and that has called back
    Node* caller = nullptr;     // of the function that it resumed last
  };

  Work work() const override { return 0; }
  void flags_changed() override;
  bool counts_instructions() const override { return false; }
  LeastCycles least_cycles() const override { return {.per_instruction = 0.8, .per_call = 6}; }
  bool may_be_idle() const override { return timekeeper_ && timekeeper_->may_be_idle(); }
  void give_way() override;
  void profile_will_change(const ProfileOptions* options) override;
  void publish_counts(CallTree& tree) override;
  void amend(Profile& profile) override;

  bool is_calling() const override;
  bool is_calling_directly() const override;
  Call enter_script(Call caller, FunctionId function, bool is_seeded) override;
  void leave_script(Call call, Call caller, bool has_returned) override;
  void switch_script(Call running) override;
  void poll_script(bool is_due) override;
  void set_script_line(std::uint32_t line) override;
  void begin_block() override;
  void end_block() override;
  void allow_for_steps(std::uint32_t steps) override;
  NodeId script_path(FunctionId function) override;
  void begin_own_work() override;
  void end_own_work() override;
  Node& reach_hook();
  std::uintptr_t move_position(std::uintptr_t position);
  Tag add_tag(FunctionId function, ScriptPaths::Role role);
  void hide_dispatch();

  Node* resolve_call(Slot& slot, Tag tag);
  Node& child(Node& parent, Tag tag);
  bool is_indirect(const Slot& slot) const;
  std::optional<std::uint32_t> open_imports(Tag entered);
  bool is_left_over(Slot& slot, Tag tag);
  Node* enter_from_host(Tag tag);
  void take_control(Node& node);
  void give_control();
  void close_dead_imports(std::uint32_t still_open);
  Node* call_again(Slot& slot, Slot& through);
  void end_stay(Node& node);
  void suspect_trap(const Node& outside);
  void look_for_trap();
  void warn_of_overflow(Profile& profile) const;
  HeapSite heap_site(std::uint64_t heap, Node& node, const TaggedFunction& function);
  void notify(Node& node, bool will_block);
  void introduce(Tag tag) { modules_[functions_[tag].module].introduce(recorder_, hooks_); }
  void renew_budget(Node& node);

  Recorder& recorder_;
  JitHost& host_;
  Shared shared_;
  PathTree tree_;
  BlockCounters blocks_;
  ScriptPaths scripts_{tree_};
  std::vector<Tag> script_tags_;  // by FunctionId, or 0
  struct {
    Node* site = nullptr;
    std::uintptr_t position = 0;
    std::optional<Chore> chore;
  } block_;  // from begin_block()
  Tag own_work_tag_ = 0;
  std::vector<Node*> outside_own_work_;
  UnfinishedEntries entries_;
  StackGuard stack_{[this](StackRoom room) { return host_.stack_has(room); }};
  std::vector<TaggedFunction> functions_;
  std::vector<LoadedModule> modules_;
  Hooks hooks_;
  AllocationTracker allocations_{recorder_, hooks_, shared_};
  std::optional<Timekeeper> timekeeper_;  // while a profile runs
  std::optional<Goroutines> go_;
  Random random_;
  std::uint32_t stack_traces_left_ = 0;
  bool notifies_at_polls_ = false;
  bool ran_uncounted_ = false;
  std::uint32_t suspected_module_ = 0;
};

}  // namespace wasmscope::jit
