# An outside project that embeds Lua, as docs/lua.md describes. bench/lua.js builds it natively and with Emscripten.
cmake_minimum_required(VERSION 3.28)
project(lua-host LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_subdirectory(../.. wasmscope)

include(../../cmake/lua.cmake)
wasmscope_find_lua(lua_include lua_sources)
add_executable(lua-host main.cpp ${lua_sources})
target_include_directories(lua-host PRIVATE ${lua_include})
target_link_libraries(lua-host PRIVATE wasmscope::lua)

if(EMSCRIPTEN)
  target_compile_options(lua-host PRIVATE -fwasm-exceptions)
  target_link_options(lua-host PRIVATE -fwasm-exceptions -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sWASM_ASYNC_COMPILATION=0)
  set_target_properties(lua-host PROPERTIES SUFFIX .js)
  # The checkout's package.json would have Node read it as an ES module.
  file(WRITE ${PROJECT_BINARY_DIR}/package.json "{}")
else()
  target_compile_definitions(lua-host PRIVATE LUA_USE_POSIX)
endif()
