#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profiler/hooks.hpp"
#include "runtime/rewrite/path_tree.hpp"
#include "runtime/rewrite/timekeeper.hpp"

namespace wasmscope::rewrite {

/// What JitRuntime asks of the JavaScript around it.
class JitHost {
 public:
  virtual ~JitHost() = default;
  /// Calls JitRuntime::end_task() once no WebAssembly is on the stack.
  virtual void schedule_end_of_task() = 0;
  /// From the engine's own stack trace: how many imports are open below the function that is being entered, or nothing
  /// if WebAssembly called it. Slow.
  virtual std::optional<std::uint32_t> open_imports() = 0;
};

/// The slow paths of all the rewritten code of one thread. abi.hpp explains the fast ones.
class JitRuntime final : private Runtime {
 public:
  JitRuntime(Recorder& recorder, JitHost& host);

  Shared& shared() { return shared_; }
  Tag next_tag() const { return functions_.size(); }
  /// For a module that was rewritten with next_tag() as its first tag.
  void add_functions(FunctionId first, const std::vector<Shape>& shapes);

  /// The Hooks of abi.hpp.
  Node* resolve(Slot& slot, Tag tag);
  std::int64_t poll(Node& node, std::int64_t fuel);
  void finish(Slot& slot);
  void begin_import(Node& node);
  void end_import(Node& node);
  void suspend();
  void resume(Node& node);

  void end_task();

 private:
  Work work() const override { return 0; }
  void flags_changed() override;
  bool counts_instructions() const override { return false; }
  void profile_will_change(const ProfileOptions* options) override;
  void publish_counts(CallTree& tree) override;
  void amend(Profile& profile) override;

  Node& child(Node& parent, Tag tag);
  bool is_left_over(Slot& slot, Tag tag);
  Node* enter_from_host(Tag tag);
  void take_control(Node& node);
  void close_dead_imports(std::uint32_t still_open);
  void refuel(Node& node);

  Recorder& recorder_;
  JitHost& host_;
  Shared shared_;
  PathTree tree_;
  std::vector<TaggedFunction> functions_;
  Hooks hooks_;
  std::optional<Timekeeper> timekeeper_;  // while a profile runs
  double mean_fuel_ = 0;
  Random random_;
  std::uint64_t unfinished_entries_ = 0;  // suspended and trapped ones included
  std::uint32_t doubts_left_ = 0;
  bool is_end_of_task_scheduled_ = false;
  bool ran_uncounted_ = false;
};

}  // namespace wasmscope::rewrite
