#pragma once

// The first fields of Lua's own structures, which every 5.4 release lays out alike. Lua's API cannot tell which
// prototype a closure has, list the coroutines, or say cheaply what is running; and an installed Lua lacks the
// headers that could. layout_matches() checks all this against the Lua that is linked.

#include <lua.hpp>

static_assert(LUA_VERSION_NUM == 504, "wasmscope's Lua adapter needs Lua 5.4");

namespace wasmscope::lua {

inline constexpr unsigned char light_c_function_tag = LUA_TFUNCTION | 1 << 4;
inline constexpr unsigned char lua_function_tag = LUA_TFUNCTION | 1 << 6;
/// What an allocator is told when a prototype is made.
inline constexpr size_t prototype_tag = LUA_NUMTYPES + 1;

struct Object {
  const Object* older;
  unsigned char tag;
};

struct Closure {
  const Object* older;
  unsigned char tag, marked, upvalues;
  const Object* gray;
  const void* code;  // its prototype, or its C function
};

struct Slot {
  union {
    const void* pointer;
    lua_Integer integer;
    lua_Number number;
  };
  unsigned char tag;
};

/// A live call. Each thread has one more below them, which has no caller.
struct Call {
  const Slot* function;
  const Slot* top;
  const Call* caller;

  bool is_base() const { return caller == nullptr; }
  bool is_of_lua_function() const { return function->tag == lua_function_tag; }
  /// The same for all closures of one function.
  const void* code() const {
    if (function->tag == light_c_function_tag) return function->pointer;
    return static_cast<const Closure*>(function->pointer)->code;
  }
};

inline const Call* call_of(const lua_Debug& record) { return reinterpret_cast<const Call*>(record.i_ci); }

inline lua_Debug record_of(const Call* call) {
  lua_Debug record{};
  record.i_ci = reinterpret_cast<decltype(record.i_ci)>(const_cast<Call*>(call));
  return record;
}

/// Visits every coroutine. It pushes and pops one value.
template <typename Visit>
void for_each_coroutine(lua_State* state, Visit visit) {
  lua_newtable(state);  // the newest object, from which the collector's list leads to all the others
  for (const auto* object = static_cast<const Object*>(lua_topointer(state, -1)); object; object = object->older) {
    if (object->tag == LUA_TTHREAD) visit(reinterpret_cast<lua_State*>(const_cast<Object*>(object)));
  }
  lua_pop(state, 1);
}

inline bool layout_matches(lua_State* state) {
  static constexpr lua_CFunction probe = [](lua_State* state) {
    lua_Debug record;
    lua_getstack(state, 0, &record);
    lua_getinfo(state, "f", &record);
    const Call* const call = call_of(record);
    lua_pushboolean(state, call->function->pointer == lua_topointer(state, -1) &&
                               call->code() == reinterpret_cast<const void*>(lua_tocfunction(state, -1)));
    return 1;
  };
  bool matches = static_cast<int>(lua_version(state)) == LUA_VERSION_NUM;
  for (int upvalues = 0; matches && upvalues <= 1; ++upvalues) {
    if (upvalues != 0) lua_pushnil(state);
    lua_pushcclosure(state, probe, upvalues);
    lua_call(state, 0, 1);
    matches = lua_toboolean(state, -1) != 0;
    lua_pop(state, 1);
  }
  return matches;
}

}  // namespace wasmscope::lua
