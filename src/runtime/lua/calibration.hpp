#pragma once

#include <lua.hpp>

namespace wasmscope::lua {

struct HookCosts {
  double lua_call_ns = 0;
  double c_call_ns = 0;
  double instruction_ns = 0;
  double line_ns = 0;
};

/// How much slower `hooked` runs than `plain`. This times small loops in both states for a few milliseconds.
HookCosts measure_hook_costs(lua_State* plain, lua_State* hooked, bool has_lines);
/// The nanoseconds that it takes to report an allocation or a free. Only in a rehearsal.
double measure_block_cost();

}  // namespace wasmscope::lua
