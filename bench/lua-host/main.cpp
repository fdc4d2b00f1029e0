// An embedder of stock Lua, for bench/lua.js: `lua-host SETUP SCRIPT` prints the script's time in ms and its result.
#include <chrono>
#include <cstdio>
#include <lua.hpp>
#include <string_view>

#include "wasmscope/lua.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string_view setup = argv[1];
  lua_State* const lua = luaL_newstate();
  luaL_openlibs(lua);
  if (setup == "empty hook") {
    lua_sethook(lua, [](lua_State*, lua_Debug*) {}, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 500);
  } else if (setup != "unattached") {
    wasmscope_lua_attach(lua);
  }
  const bool profiles = setup == "exact" || setup == "sample" || setup == "memory";
  const wasmscope_options options{.mode = setup == "sample" ? WASMSCOPE_SAMPLE : WASMSCOPE_EXACT,
                                  .memory = setup == "memory" ? 1 : 0};
  if (profiles) wasmscope_start(&options);

  const auto start = std::chrono::steady_clock::now();
  const bool failed = luaL_dostring(lua, argv[2]);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("%f %s\n", time.count(), lua_tostring(lua, -1));
  if (profiles) wasmscope_stop("/dev/null");
  lua_close(lua);
  return failed ? 1 : 0;
}
