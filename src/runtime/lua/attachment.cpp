// wasmscope/lua.h. A state is hooked only while a profile runs.
#include "runtime/lua/attachment.hpp"

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <utility>

#include "runtime/lua/calibration.hpp"
#include "runtime/lua/heap.hpp"
#include "runtime/lua/shield.hpp"
#include "runtime/lua/threads.hpp"
#include "wasmscope/lua.h"

namespace wasmscope::lua {
namespace {

constexpr int instructions_per_poll = 500;

/// What is known of a state during one profile.
struct Recording {
  Functions functions;
  std::unordered_map<const void*, Thread> threads;
  std::uint64_t instructions = 0;
};

}  // namespace

class Attachment {
 public:
  /// Its address is the key of the registry's entry: a userdata that points to the Attachment.
  static inline const char key = 0;

  static Attachment** slot_in(lua_State* state) {
    lua_rawgetp(state, LUA_REGISTRYINDEX, &key);
    auto* const slot = static_cast<Attachment**>(lua_touserdata(state, -1));
    lua_pop(state, 1);
    return slot;
  }
  /// Null unless the state is attached.
  static Attachment* of(lua_State* state) {
    Attachment** const slot = slot_in(state);
    return slot != nullptr ? *slot : nullptr;
  }

  /// `scratch` is a thread of the state that is kept from the collector, and that nobody else uses.
  explicit Attachment(lua_State* scratch) : scratch_(scratch) {
    lua_rawgeti(scratch, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    main_ = lua_tothread(scratch, -1);
    lua_pop(scratch, 1);
  }

  /// Gives the state an Attachment, which lasts until it is detached or the state is closed.
  static Attachment& add_to(lua_State* state) {
    auto* const slot = static_cast<Attachment**>(lua_newuserdatauv(state, sizeof(Attachment*), 1));
    *slot = nullptr;
    lua_State* const scratch = lua_newthread(state);
    lua_setiuservalue(state, -2, 1);
    lua_newtable(state);
    lua_pushcfunction(state, [](lua_State* state) {
      Attachment*& attachment = *static_cast<Attachment**>(lua_touserdata(state, 1));
      if (attachment != nullptr) attachment->leave_garbage();
      detach(attachment);
      return 0;
    });
    lua_setfield(state, -2, "__gc");
    lua_setmetatable(state, -2);
    lua_rawsetp(state, LUA_REGISTRYINDEX, &key);
    return *(*slot = new Attachment(scratch));
  }

  void watch_profiles() {
    is_watching_ = true;
    wasmscope_watch(on_profile, this);
  }

  static void detach(Attachment*& attachment) {
    if (attachment == nullptr) return;
    if (attachment->is_watching_) wasmscope_unwatch(on_profile, attachment);
    attachment->stop();
    attachment->heap_.close();
    // An allocator that the host has put on top of ours goes on calling it.
    if (attachment->allocate_ == nullptr) delete attachment;
    attachment = nullptr;
  }

  void settle_memory() { heap_.settle(scratch_); }
  void settle_memory_at_return() { settles_at_return_ = true; }
  bool is_finalizing() const {
    lua_Debug record;
    return lua_getstack(scratch_, 0, &record) != 0;
  }
  /// Lua cannot collect while it is being closed.
  void leave_garbage() { heap_.stop(); }
  void abandon_memory() { heap_.abandon(); }

 private:
  static void on_profile(void* context, wasmscope_mode mode) {
    auto& attachment = *static_cast<Attachment*>(context);
    if (mode != WASMSCOPE_OFF) return attachment.start();
    attachment.stop();
  }

  void start() {
    recording_ = std::make_unique<Recording>();
    if (allocate_ == nullptr) {
      allocate_ = lua_getallocf(main_, &allocator_);
      lua_setallocf(main_, watch_allocation, this);
    }
    // Shows the allocator what a prototype and a thread look like.
    lua_newthread(scratch_);
    luaL_loadstring(scratch_, "");
    lua_pushliteral(scratch_, LUA_LOADED_TABLE);
    const bool has_yield = lua_rawget(scratch_, LUA_REGISTRYINDEX) == LUA_TTABLE &&
                           lua_getfield(scratch_, -1, LUA_COLIBNAME) == LUA_TTABLE &&
                           lua_getfield(scratch_, -1, "yield") == LUA_TFUNCTION;
    yield_ = has_yield ? reinterpret_cast<const void*>(lua_tocfunction(scratch_, -1)) : nullptr;
    lua_settop(scratch_, 0);

    hosts_hook_ = Hook::of(main_);
    const bool host_counts = (hosts_hook_.mask & LUA_MASKCOUNT) != 0 && hosts_hook_.count > 0;
    count_ = host_counts ? std::min(hosts_hook_.count, instructions_per_poll) : instructions_per_poll;
    until_hosts_count_ = hosts_hook_.count;
    const bool host_sees_calls = (hosts_hook_.mask & (LUA_MASKCALL | LUA_MASKRET)) != 0;
    has_lines_ = wasmscope_wants_lines() != 0;
    const Hook ours{host_sees_calls ? on_event : on_event_quickly,
                    hosts_hook_.mask | LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT | (has_lines_ ? LUA_MASKLINE : 0),
                    count_};
    ours.install(main_);
    for_each_coroutine(scratch_, [&](lua_State* state) {
      const lua_Hook present = lua_gethook(state);
      if (present == nullptr || present == hosts_hook_.function || is_ours(present)) ours.install(state);
    });
    heap_.start();
  }

  static bool is_ours(lua_Hook hook) { return hook == on_event || hook == on_event_quickly; }

  /// A coroutine gets its hook back at its next event.
  void stop() {
    if (!recording_) return;
    // What stopped unnoticed has been idle since; what still runs has not.
    Thread::drop_stopped();
    if (Thread::running != nullptr && &Thread::running->owner() == this) Thread::return_to_host();
    settle_memory();
    report_overhead();
    if (is_ours(lua_gethook(main_))) {
      hosts_hook_.install(main_);
    } else {
      wasmscope_warn(hook_replaced_warning);
    }
    recording_.reset();
    if (void* context = nullptr; lua_getallocf(main_, &context) == watch_allocation && context == this) {
      lua_setallocf(main_, std::exchange(allocate_, nullptr), allocator_);
    }
  }

  /// At the end, when an engine has optimised Lua's own code. A short recording has too few samples to gain from it.
  void report_overhead() const {
    constexpr std::uint64_t least_instructions = 500'000;
    if (!is_watching_ || recording_->instructions < least_instructions || Thread::running != nullptr) return;
    if (wasmscope_wants_overhead() == 0) return;
    const bool has_memory = wasmscope_wants_memory() != 0;
    wasmscope_rehearse(1);
    const HookCosts costs = rehearse();
    const double block_ns = has_memory ? measure_block_cost() : 0;
    wasmscope_rehearse(0);
    for (const auto& [function, kind] : recording_->functions.all()) {
      const double call_ns = kind == WASMSCOPE_SCRIPT ? costs.lua_call_ns : costs.c_call_ns;
      wasmscope_set_overhead(function, call_ns, costs.instruction_ns);
      if (has_lines_) wasmscope_set_line_overhead(function, costs.line_ns);
      if (has_memory) wasmscope_set_memory_overhead(function, block_ns, 0);
    }
  }

  /// In two states of its own, which stand for this one with and without the profiler.
  HookCosts rehearse() const {
    using State = std::unique_ptr<lua_State, decltype(&lua_close)>;
    const State plain(luaL_newstate(), lua_close), hooked(luaL_newstate(), lua_close);
    if (!plain || !hooked) return {};
    const Hook like_the_hosts{[](lua_State*, lua_Debug*) {}, hosts_hook_.mask, hosts_hook_.count};
    like_the_hosts.install(plain.get());
    like_the_hosts.install(hooked.get());
    add_to(hooked.get()).start();
    return measure_hook_costs(plain.get(), hooked.get(), has_lines_);
  }

  /// Notices when a function or a thread is collected, since its address will be used again.
  static void* watch_allocation(void* context, void* block, size_t old_size, size_t new_size) {
    const Shield shield;
    auto& self = *static_cast<Attachment*>(context);
    if (block == nullptr) {
      // Lua gives a new object's type in place of the old size.
      if (old_size == prototype_tag) self.prototype_size_ = new_size;
      if (old_size == LUA_TTHREAD) self.thread_size_ = new_size;
    } else if (old_size == self.prototype_size_ && self.recording_) {
      self.recording_->functions.forget(block);
    } else if (old_size == self.thread_size_ && self.recording_) {
      self.recording_->threads.erase(static_cast<char*>(block) + LUA_EXTRASPACE);
    }
    return self.heap_.reallocate(self.allocate_, self.allocator_, block, old_size, new_size);
  }

  /// Returns whether the state is being recorded.
  [[gnu::noinline]] static bool switch_to(lua_State* state) {
    // Most switches are between the coroutines of one state.
    if (Thread::running != nullptr) {
      auto& threads = Thread::running->owner().recording_->threads;
      if (const auto known = threads.find(state); known != threads.end()) {
        known->second.take_over();
        return true;
      }
    }
    Attachment* const attachment = of(state);
    if (attachment == nullptr || !attachment->recording_) {
      (attachment != nullptr ? attachment->hosts_hook_ : Hook{}).install(state);
      return false;
    }
    Recording& recording = *attachment->recording_;
    recording.threads.try_emplace(state, state, recording.functions, *attachment).first->second.take_over();
    return true;
  }

  static void on_event_quickly(lua_State* state, lua_Debug* record) {
    Thread* const thread = Thread::running;
    if (thread != nullptr && thread->state() == state) [[likely]] {
      const Shield shield;
      if (record->event == LUA_HOOKCALL && thread->try_call(call_of(*record))) return;
      if (record->event == LUA_HOOKRET && thread->try_return(call_of(*record))) return;
    }
    on_event(state, record);
  }

  /// Returns null unless the state is being recorded.
  [[gnu::always_inline]] static Attachment* record_event(lua_State* state, lua_Debug* record) {
    const Shield shield;
    if (Thread::running == nullptr || Thread::running->state() != state) [[unlikely]] {
      if (!switch_to(state)) return nullptr;
    }
    Thread& thread = *Thread::running;
    Attachment& attachment = thread.owner();
    const Call* const call = call_of(*record);
    if (record->event == LUA_HOOKCALL) {
      thread.on_call(call);
      if (call->function->pointer == attachment.yield_ && thread.was_resumed_by_host()) [[unlikely]] {
        Thread::return_to_host();
      }
    } else if (record->event == LUA_HOOKRET) {
      thread.on_return(call);
    } else if (record->event == LUA_HOOKTAILCALL) {
      thread.on_tail_call(call);
    } else if (record->event == LUA_HOOKCOUNT) {
      attachment.recording_->instructions += attachment.count_;
      thread.on_count(call, attachment.count_);
    } else if (record->event == LUA_HOOKLINE) {
      thread.on_line(call, record->currentline);
    }
    return &attachment;
  }

  [[gnu::noinline]] static void on_event(lua_State* state, lua_Debug* record) {
    Attachment* const attachment = record_event(state, record);
    if (attachment == nullptr) return;
    if (record->event == LUA_HOOKRET && attachment->settles_at_return_ && state == attachment->main_ &&
        call_of(*record)->caller->is_base()) {
      attachment->heap_.settle_in_return(state, *record, attachment->scratch_);
    }
    const int mask = record->event == LUA_HOOKTAILCALL ? LUA_MASKCALL : 1 << record->event;
    if ((attachment->hosts_hook_.mask & mask) != 0) [[unlikely]] {
      attachment->pass_on(state, record);
    }
  }

  void pass_on(lua_State* state, lua_Debug* record) {
    if (record->event == LUA_HOOKCOUNT) {
      if (hosts_hook_.count <= 0) return;
      until_hosts_count_ -= count_;
      if (until_hosts_count_ > 0) return;
      until_hosts_count_ += hosts_hook_.count;
    }
    hosts_hook_.function(state, record);
  }

  const void* yield_ = nullptr;
  Hook hosts_hook_;  // the main thread's, before the profile
  int count_ = 0;
  int until_hosts_count_ = 0;
  lua_State* scratch_;
  lua_State* main_;
  std::unique_ptr<Recording> recording_;
  Heap heap_;
  bool has_lines_ = false;
  bool is_watching_ = false;  // false in a rehearsal
  bool settles_at_return_ = false;
  lua_Alloc allocate_ = nullptr;  // the host's, while ours is in front of it
  void* allocator_ = nullptr;
  size_t prototype_size_ = 0;
  size_t thread_size_ = 0;
};

Attachment* attachment_of(lua_State* state) { return Attachment::of(state); }

void abandon_memory(Attachment& attachment) { attachment.abandon_memory(); }

void settle_memory(lua_State* state) {
  if (Attachment* const attachment = Attachment::of(state)) attachment->settle_memory();
}

void settle_memory_at_return(lua_State* state) {
  if (Attachment* const attachment = Attachment::of(state)) attachment->settle_memory_at_return();
}

bool is_finalizing_for_profiler(lua_State* state) {
  const Attachment* const attachment = Attachment::of(state);
  return attachment != nullptr && attachment->is_finalizing();
}

}  // namespace wasmscope::lua

using wasmscope::lua::Attachment;

const char* wasmscope_lua_attach(lua_State* state) {
  if (Attachment::of(state) != nullptr) return nullptr;
  if (!wasmscope::lua::layout_matches(state))
    return "this is not a stock Lua 5.4: its structures are laid out otherwise";

  Attachment::add_to(state).watch_profiles();
  return nullptr;
}

void wasmscope_lua_detach(lua_State* state) {
  if (Attachment** const slot = Attachment::slot_in(state)) Attachment::detach(*slot);
}

void wasmscope_lua_returned() { wasmscope::lua::Thread::return_to_host(); }
