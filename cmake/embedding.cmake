# What a project that adds ours gets: wasmscope::profiler and wasmscope::lua. It compiles them with its own flags.
option(WASMSCOPE_HOOKS "If off, every hook compiles to nothing and nothing is linked" ON)

set(src ${PROJECT_SOURCE_DIR}/src)

# These sources join the target that links it, and so find that target's Lua headers.
add_library(wasmscope_lua INTERFACE)
add_library(wasmscope::lua ALIAS wasmscope_lua)
target_link_libraries(wasmscope_lua INTERFACE wasmscope_profiler)

if(NOT WASMSCOPE_HOOKS)
  add_library(wasmscope_profiler INTERFACE)
  add_library(wasmscope::profiler ALIAS wasmscope_profiler)
  target_include_directories(wasmscope_profiler INTERFACE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(wasmscope_profiler INTERFACE WASMSCOPE_DISABLE)
  return()
endif()

target_sources(wasmscope_lua INTERFACE
  ${src}/runtime/lua/attachment.cpp ${src}/runtime/lua/functions.cpp ${src}/runtime/lua/threads.cpp)
target_include_directories(wasmscope_lua INTERFACE ${src})
target_compile_features(wasmscope_lua INTERFACE cxx_std_17)

include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
file(GLOB sources CONFIGURE_DEPENDS ${src}/profiler/*.cpp ${src}/formats/*.cpp ${src}/embed/*.cpp)
# Reading a profile needs exceptions, which the project may not have.
list(FILTER sources EXCLUDE REGEX "/(firefox_reader|json_field)\\.cpp$")
add_library(wasmscope_profiler STATIC ${sources})
add_library(wasmscope::profiler ALIAS wasmscope_profiler)
set_target_properties(wasmscope_profiler PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON)
target_include_directories(wasmscope_profiler PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${src})
target_link_libraries(wasmscope_profiler PRIVATE wasmscope_json)
target_compile_definitions(wasmscope_profiler PRIVATE WASMSCOPE_EMBEDDED JSON_NO_IO)
# Slow hooks would distort the profile of a debug build.
target_compile_options(wasmscope_profiler PRIVATE -O2)

if(NOT EMSCRIPTEN)
  find_package(Threads REQUIRED)
  target_link_libraries(wasmscope_profiler PRIVATE Threads::Threads)
  target_compile_options(wasmscope_profiler PRIVATE -fexceptions)
  return()
endif()

set(esbuild ${PROJECT_SOURCE_DIR}/node_modules/.bin/esbuild)
if(NOT EXISTS ${esbuild})
  file(READ ${PROJECT_SOURCE_DIR}/package.json package)
  string(JSON version GET ${package} devDependencies esbuild)
  find_program(WASMSCOPE_NPX npx NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  set(esbuild ${WASMSCOPE_NPX} --yes esbuild@${version})
endif()
set(pre_js ${PROJECT_BINARY_DIR}/wasmscope-pre.js)
file(GLOB_RECURSE typescript CONFIGURE_DEPENDS ${src}/js/*.ts)
# The project's own glue loads the module, so the package's loader is left out.
file(CONFIGURE OUTPUT no-glue.js CONTENT "export default undefined;")
# Emscripten's optimiser rejects some modern JavaScript, so it gets to see only the call of the bundle.
file(CONFIGURE OUTPUT install.js CONTENT "wasmscopeInstall(Module);")
add_custom_command(OUTPUT ${pre_js}
  COMMAND ${esbuild} ${src}/js/embedded.ts --bundle --format=iife --target=es2020 --log-level=error
          --alias:wasmscope-glue=${PROJECT_BINARY_DIR}/no-glue.js --outfile=${pre_js}
          "--banner:js=function wasmscopeInstall(Module) {" "--footer:js=}"
  DEPENDS ${typescript}
  VERBATIM)

target_sources(wasmscope_profiler PRIVATE ${src}/js/bindings/profiling.cpp ${src}/js/bindings/hooks.cpp ${pre_js})
# An object with no exception handling links into a program with either kind, or none.
target_compile_options(wasmscope_profiler PRIVATE -fno-exceptions -frtti)
target_link_libraries(wasmscope_profiler PRIVATE embind)
target_link_options(wasmscope_profiler INTERFACE
  --extern-pre-js=${pre_js} --pre-js=${PROJECT_BINARY_DIR}/install.js -Wl,--undefined=wasmscope_enter)
set_target_properties(wasmscope_profiler PROPERTIES INTERFACE_LINK_DEPENDS ${pre_js})
