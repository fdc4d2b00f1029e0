#pragma once

#include <utility>
#include <vector>

#include "recorder/script_host.hpp"
#include "runtime/interp/context.hpp"

namespace wasmscope::interp {

/// Puts the calls of a script on the Hooks' stack of the guest that interprets it. A Call is the NodeId of its path.
///
/// A script's call begins inside an import, and outlives the frames that lead there. So at each hook the live frames
/// are displaced: a return no longer pops the Hooks' stack, which is set to the place of the frame that is then on top.
/// That is the frame's own path while the script call that it began in is running, and otherwise the running call.
///
/// A frame that returns or goes on during a script call that began after it only dispatches. Its function is hidden.
class ScriptCalls final : public ScriptHost {
 public:
  /// `root` is the Frame that stands for the host, and `now` the guest's instruction count.
  ScriptCalls(Recorder& recorder, Context& context, Frame* root, const Work& now);
  ~ScriptCalls();
  ScriptCalls(const ScriptCalls&) = delete;
  ScriptCalls& operator=(const ScriptCalls&) = delete;

  /// Calls the host's function for the top Frame, an import that is open and may use the C hooks.
  template <typename HostCall>
  auto during_import(HostCall call) {
    struct Stay {
      ScriptHost*& host;
      ScriptHost* outer;
      ~Stay() { host = outer; }
    };
    const Stay stay{recorder_.importing_host, std::exchange(recorder_.importing_host, this)};
    changes_in_import_ = 0;
    return call();
  }
  /// Whether that import does no more than pass one call on to a hook.
  bool is_in_hook() const { return context_.frame->function->role != ScriptRole::none && changes_in_import_ <= 1; }

  /// Whether a call of the function gets no frame now.
  bool hides(const Function& function) const { return function.role != ScriptRole::none && lacks_frame(function); }
  /// The top Frame, which is displaced, is about to be left by a return or else a tail call.
  void leave(bool is_return);
  /// A frame is ending without a return, which says nothing of what dispatches.
  void note_unwinding() { is_learning_ = false; }
  /// A profile started or stopped, and no Frame is displaced any more.
  void restart();

 private:
  struct Displaced {
    Call script = 0;
    NodeId place = 0;
  };
  struct Shown {
    Hooks::Token depth = 0;  // the lowest at which the path was last on the Hooks' stack
    std::uint32_t line = 0;
  };

  bool is_calling() const override { return recorder_.importing_host == this; }
  Call enter_script(Call caller, FunctionId function, bool is_seeded) override;
  void leave_script(Call call, Call caller, bool has_returned) override;
  void switch_script(Call running) override;
  void poll_script(bool is_due) override;
  void set_script_line(std::uint32_t line) override;
  void begin_block() override { note_other_hook(false); }
  NodeId script_path(FunctionId function) override;

  bool lacks_frame(const Function& function) const;
  std::size_t depth() const { return context_.frame - root_; }
  /// Displaces the live frames, before the running call changes.
  void reach_hook();
  void note_other_hook(bool is_poll);
  /// Gives the open import's time so far to the current stack.
  void split_import();
  void stop_learning(bool has_found_loop);
  void hide(const Frame& frame);

  /// For a frame above the first `depth`, that has no path of its own and begins now.
  Displaced above(std::size_t depth) const;
  Shown& shown(NodeId path);
  bool is_shown(NodeId path);
  /// Makes the Hooks' stack that of the path, less the hidden functions.
  void show(NodeId path);
  void take_hidden_off_the_stack();

  Recorder& recorder_;
  Context& context_;
  Hooks& hooks_;
  Frame* const root_;
  const Work& now_;

  Call running_ = 0;
  std::vector<Displaced> displaced_;  // for the lowest Frames
  std::vector<Shown> shown_;          // by NodeId
  std::vector<NodeId> unshown_;       // for show()
  std::vector<FunctionId> hidden_;
  std::size_t announced_ = 0;            // the running profile knows of so many of those
  std::uint64_t changes_in_import_ = 0;  // of the running call
  bool is_learning_ = false;             // the running call has just been entered, and its loop is not known yet
  Function* loop_ = nullptr;             // the outermost function that has run meanwhile
};

}  // namespace wasmscope::interp
