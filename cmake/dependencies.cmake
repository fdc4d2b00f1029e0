# The toolchain prefix also holds the host's C headers, which Emscripten must not see: link in the one folder it needs.
find_path(WASMSCOPE_JSON_INCLUDE nlohmann/json.hpp HINTS $ENV{WASMSCOPE_TOOLCHAIN}/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/_deps/json)
file(CREATE_LINK ${WASMSCOPE_JSON_INCLUDE}/nlohmann ${PROJECT_BINARY_DIR}/_deps/json/nlohmann SYMBOLIC)
add_library(wasmscope_json INTERFACE)
target_include_directories(wasmscope_json SYSTEM INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/_deps/json>)
