// Shows the functions of a stock Lua 5.4 in profiles. See docs/lua.md.
#ifndef WASMSCOPE_LUA_H
#define WASMSCOPE_LUA_H

#include "wasmscope/hooks.h"

#ifdef WASMSCOPE_DISABLE
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif
#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/// From now until lua_close, profiles record this state and all its coroutines. While none runs, it is left as it was.
/// Returns null, or why this Lua cannot be profiled.
WASMSCOPE_HOOK(const char* wasmscope_lua_attach(struct lua_State* state), { return 0; })
WASMSCOPE_HOOK(void wasmscope_lua_detach(struct lua_State* state), {})

/// Tells that the host has control again after an error or a yield, for which Lua calls no hook. For code that no Lua
/// function has called.
WASMSCOPE_HOOK(void wasmscope_lua_returned(void), {})

#ifdef __cplusplus
}
#endif
#ifdef WASMSCOPE_DISABLE
#pragma GCC diagnostic pop
#endif

#endif
