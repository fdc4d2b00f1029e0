// Lua compiles and runs a script of calls, tables, strings, closures and garbage.
#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

static const char script[] =
    "local sum = 0\n"
    "local function mix(n) sum = (sum * 31 + n) & 0x7fffffff end\n"

    "local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end\n"
    "local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end\n"
    "for _ = 1, 12 do mix(size(tree(11))) end\n"

    "local composite = {}\n"
    "for n = 2, 150000 do\n"
    "  if not composite[n] then\n"
    "    mix(n)\n"
    "    for multiple = n * 2, 150000, n do composite[multiple] = true end\n"
    "  end\n"
    "end\n"

    "local words, seed = {}, 7\n"
    "for i = 1, 20000 do\n"
    "  seed = seed * 48271 % 2147483647\n"
    "  words[i] = string.format('w%x', seed % 5000)\n"
    "end\n"
    "local counts, distinct = {}, {}\n"
    "for word in table.concat(words, ' '):gmatch('%w+') do\n"
    "  if not counts[word] then distinct[#distinct + 1] = word end\n"
    "  counts[word] = (counts[word] or 0) + 1\n"
    "end\n"
    "table.sort(distinct, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and a < b end)\n"
    "for i = 1, #distinct do mix(distinct[i]:upper():byte(-1) + counts[distinct[i]]) end\n"

    "local Point = {}\n"
    "Point.__index = Point\n"
    "function Point.__add(a, b) return setmetatable({x = a.x + b.x, y = a.y + b.y}, Point) end\n"
    "function Point:length() return (self.x * self.x + self.y * self.y) ^ 0.5 end\n"
    "local at, step = setmetatable({x = 0, y = 0}, Point), setmetatable({x = 0.75, y = 1.25}, Point)\n"
    "for _ = 1, 50000 do\n"
    "  at = at + step\n"
    "  mix(at:length() // 1 | 0)\n"
    "end\n"
    "return sum\n";

// Lua's base library has this too, but it can also load files, which would bring imports.
static int set_metatable(lua_State* lua) { return lua_setmetatable(lua, 1); }

__attribute__((export_name("run"))) int run(void) {
  lua_State* lua = luaL_newstate();
  lua_register(lua, "setmetatable", set_metatable);
  luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
  luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, 1);
  luaL_loadstring(lua, script);
  lua_call(lua, 0, 1);
  const int checksum = (int)lua_tointeger(lua, -1);
  lua_close(lua);
  return checksum;
}
