#include "runtime/lua/deterministic.hpp"

#include <lua.hpp>

namespace wasmscope::lua {
namespace {

constexpr lua_Integer start_unix_seconds = 946'684'800;  // the year 2000
constexpr lua_Integer readings_per_second = 1000;        // so that a loop that waits for the clock ends

// Each replacement's upvalues.
constexpr int stock_function = lua_upvalueindex(1);
constexpr int shared_readings = lua_upvalueindex(2);

lua_Integer next_reading(lua_State* state) {
  return ++*static_cast<lua_Integer*>(lua_touserdata(state, shared_readings));
}

void push_fixed_time(lua_State* state) {
  lua_pushinteger(state, start_unix_seconds + next_reading(state) / readings_per_second);
}

/// Not through lua_call, which would show in the profile and in error messages.
int call_stock(lua_State* state) { return lua_tocfunction(state, stock_function)(state); }

int fixed_clock(lua_State* state) {
  lua_pushnumber(state, static_cast<lua_Number>(next_reading(state)) / readings_per_second);
  return 1;
}

int fixed_time(lua_State* state) {
  if (!lua_isnoneornil(state, 1)) return call_stock(state);
  push_fixed_time(state);
  return 1;
}

int fixed_date(lua_State* state) {
  if (lua_isnoneornil(state, 2)) {
    lua_settop(state, 1);
    push_fixed_time(state);
  }
  return call_stock(state);
}

/// The stock one keeps the generator in an upvalue, so it needs a call of its own.
int fixed_randomseed(lua_State* state) {
  if (lua_isnone(state, 1)) lua_pushinteger(state, next_reading(state));
  lua_pushvalue(state, stock_function);
  lua_insert(state, 1);
  lua_call(state, lua_gettop(state) - 1, LUA_MULTRET);
  return lua_gettop(state);
}

}  // namespace

void fix_clocks_and_seed(lua_State* state) {
  *static_cast<lua_Integer*>(lua_newuserdatauv(state, sizeof(lua_Integer), 0)) = 0;
  const int readings = lua_gettop(state);
  const auto replace = [state, readings](const char* name, lua_CFunction function) {
    lua_getfield(state, -1, name);
    lua_pushvalue(state, readings);
    lua_pushcclosure(state, function, 2);
    lua_setfield(state, -2, name);
  };
  lua_getglobal(state, LUA_OSLIBNAME);
  replace("clock", fixed_clock);
  replace("time", fixed_time);
  replace("date", fixed_date);
  lua_getglobal(state, LUA_MATHLIBNAME);
  replace("randomseed", fixed_randomseed);

  // The script has not begun, so this call must not show in a profile.
  lua_State* const unhooked = lua_newthread(state);
  lua_sethook(unhooked, nullptr, 0, 0);
  lua_getfield(state, -2, "randomseed");
  lua_xmove(state, unhooked, 1);
  lua_call(unhooked, 0, 0);
  lua_settop(state, readings - 1);
}

}  // namespace wasmscope::lua
