#include "runtime/interp/script_calls.hpp"

#include <algorithm>
#include <ranges>

namespace wasmscope::interp {

ScriptCalls::ScriptCalls(Recorder& recorder, Context& context, Frame* root, const Work& now)
    : recorder_(recorder), context_(context), hooks_(context.hooks), root_(root), now_(now) {}

ScriptCalls::~ScriptCalls() { recorder_.retire(*this); }

void ScriptCalls::restart() {
  running_ = 0;
  displaced_.clear();
  shown_ = {};
  announced_ = 0;
  stop_learning(false);
}

/// Lines are counted by path, so a function that has them needs one.
bool ScriptCalls::lacks_frame(const Function& function) const {
  if (displaced_.empty()) return false;
  return function.host || (running_ != 0 && !(function.code && function.code->tallies.code));
}

void ScriptCalls::reach_hook() {
  while (announced_ < hidden_.size()) hooks_.hide_around_scripts(hidden_[announced_++]);
  ++changes_in_import_;
  if (is_calling() && !is_in_hook()) split_import();
  while (displaced_.size() < depth()) {
    Displaced next = above(displaced_.size());
    Frame& frame = root_[displaced_.size() + 1];
    if ((frame.flags & instrument::enter) != 0) {
      const Hooks::Token own_depth = std::min(frame.token + 1, hooks_.depth());
      frame.token = next.place = hooks_.node_below(own_depth).id;
      if (!is_shown(next.place)) shown(next.place).depth = own_depth;
    }
    frame.flags |= Frame::displaced;
    displaced_.push_back(next);
  }
}

void ScriptCalls::split_import() {
  hooks_.end_import();
  hooks_.begin_import(now_);
}

ScriptCalls::Displaced ScriptCalls::above(std::size_t depth) const {
  const Displaced below = depth != 0 ? displaced_[depth - 1] : Displaced{};
  return running_ == 0 || below.script == running_ ? below : Displaced{running_, running_};
}

ScriptHost::Call ScriptCalls::enter_script(Call caller, FunctionId function, bool is_seeded) {
  if ((recorder_.flags(function) & instrument::enter) == 0) return caller;
  reach_hook();
  stop_learning(true);
  const Displaced site = above(depth());
  show(is_seeded || site.script != caller ? caller : site.place);
  is_seeded ? hooks_.seed(function) : hooks_.enter(function, now_);
  running_ = hooks_.current_node().id;
  if (!is_shown(running_)) shown(running_) = {.depth = hooks_.depth()};
  is_learning_ = !is_seeded;
  return running_;
}

void ScriptCalls::leave_script(Call call, Call caller, bool has_returned) {
  // What began during the call, and reports its end.
  for (std::size_t level = displaced_.size() + 1; has_returned && level <= depth(); ++level) hide(root_[level]);
  note_other_hook(false);
  reach_hook();
  stop_learning(has_returned);
  running_ = caller;
  std::size_t level = depth();
  while (level != 0 && displaced_[level - 1].script == call) --level;
  std::ranges::fill(displaced_ | std::views::drop(level), above(level));
  show(above(depth()).place);
}

void ScriptCalls::switch_script(Call running) {
  note_other_hook(false);
  reach_hook();
  stop_learning(false);
  running_ = running;
  show(above(depth()).place);
}

/// The import that a script call was entered in is an interpreter itself. Only an interpreter's loop polls.
void ScriptCalls::note_other_hook(bool is_poll) {
  if (!is_calling() || running_ == 0 || displaced_.size() == depth()) return;
  hide(*context_.frame);
  if (is_poll && displaced_.size() + 1 < depth()) hide(context_.frame[-1]);
}

void ScriptCalls::poll_script(bool is_due) {
  note_other_hook(true);
  if (is_due && is_calling() && displaced_.size() == depth()) split_import();
}

void ScriptCalls::set_script_line(std::uint32_t line) {
  poll_script(true);
  shown(running_).line = line;
  if (running_ != 0 && is_shown(running_)) hooks_.set_line(shown(running_).depth - 1, line);
}

NodeId ScriptCalls::script_path(FunctionId function) {
  return hooks_.innermost_path_of(function).value_or(running_ != 0 ? running_ : hooks_.current_node().id);
}

void ScriptCalls::leave(bool is_return) {
  const Frame& frame = *context_.frame;
  if (frame.function->role == ScriptRole::loop) stop_learning(false);
  if (is_learning_) {
    hide(frame);
    if (is_return && depth() > 1) {
      hide(context_.frame[-1]);
      loop_ = context_.frame[-1].function;
    }
    take_hidden_off_the_stack();
  }
  if (depth() == 1 && is_return) {
    recorder_.retire(*this);
    running_ = 0;
  }
  displaced_.pop_back();
  show(above(displaced_.size()).place);
}

/// An error that is passed on by returns would make every function look like a loop, were it not for the known ones.
void ScriptCalls::stop_learning(bool has_found_loop) {
  if (is_learning_ && has_found_loop && loop_ != nullptr) loop_->role = ScriptRole::loop;
  is_learning_ = false;
  loop_ = nullptr;
}

void ScriptCalls::hide(const Frame& frame) {
  Function& function = *frame.function;
  if (function.role != ScriptRole::none) return;
  function.role = ScriptRole::dispatch;
  function.flags |= Function::needs_machine;
  hidden_.push_back(function.id);
  while (announced_ < hidden_.size()) hooks_.hide_around_scripts(hidden_[announced_++]);
}

/// For the DevTools track, which cannot be corrected afterwards. A traced call must not be cut in two for it.
void ScriptCalls::take_hidden_off_the_stack() {
  Hooks::Token kept = hooks_.depth();
  for (Hooks::Token level = kept; level > 1; --level) {
    const FunctionId function = hooks_.node_below(level).function();
    if (hooks_.is_traced(function)) break;
    if (std::ranges::contains(hidden_, function)) {
      kept = level - 1;
    } else if (level != hooks_.depth()) {
      break;
    }
  }
  if (kept != hooks_.depth()) hooks_.leave(kept, now_);
}

ScriptCalls::Shown& ScriptCalls::shown(NodeId path) {
  if (path >= shown_.size()) shown_.resize(path + 1);
  return shown_[path];
}

bool ScriptCalls::is_shown(NodeId path) {
  const Hooks::Token level = shown(path).depth;
  return level <= hooks_.depth() && hooks_.node_below(level).id == path;
}

void ScriptCalls::show(NodeId path) {
  for (;; path = hooks_.path(path).parent()) {
    const CallNode& node = hooks_.path(path);
    if (node.parent() != 0 && std::ranges::contains(hidden_, node.function())) continue;
    if (is_shown(path)) break;
    unshown_.push_back(path);
  }
  hooks_.leave(shown(path).depth, now_);
  if (unshown_.empty()) return;
  for (; !unshown_.empty(); unshown_.pop_back()) {
    Shown& next = shown(unshown_.back());
    hooks_.resume_path(hooks_.path(unshown_.back()), now_);
    next.depth = hooks_.depth();
    if (next.line != 0) hooks_.set_line(next.depth - 1, next.line);
  }
  // With no timer, time goes to the deepest call that two readings have both seen.
  if (hooks_.times_calls()) hooks_.read_clock();
}

}  // namespace wasmscope::interp
