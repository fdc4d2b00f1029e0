// Builds Lua with no longjmp, no clock and no output, so that it runs on any engine and the same way each time.
#pragma once

// These make Lua's headers declare everything, as they must when all its files are compiled as one.
#define LUA_CORE
#define LUA_LIB
#define ltable_c
#define lvm_c

#define LUAI_THROW(state, jump) __builtin_trap()
#define LUAI_TRY(state, jump, body) {body}
#define luai_jmpbuf int

#define luai_makeseed(state) 1u
#define l_randomizePivot() 1u
#define lua_writestringerror(format, text) ((void)(text))
