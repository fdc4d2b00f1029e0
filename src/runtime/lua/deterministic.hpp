#pragma once

struct lua_State;

namespace wasmscope::lua {

/// Replaces what in the standard library differs between two runs. The state's libraries must be open.
void fix_clocks_and_seed(lua_State* state);

}  // namespace wasmscope::lua
