// The exports of lua.wasm, for index.ts. An instance runs one script.
#include <emscripten/em_macros.h>

#include <optional>

#include "runtime/lua/script.hpp"

namespace {

std::vector<std::string> arguments;
std::optional<wasmscope::lua::Script> script;

}  // namespace

extern "C" {
EMSCRIPTEN_KEEPALIVE void add_argument(const char* argument) { arguments.emplace_back(argument); }
EMSCRIPTEN_KEEPALIVE void open_script(const char* path) { script.emplace(path, arguments, true); }
EMSCRIPTEN_KEEPALIVE void make_script_deterministic() { script->make_deterministic(); }
EMSCRIPTEN_KEEPALIVE bool advance_script(double slice_ms) { return script->advance(slice_ms); }
EMSCRIPTEN_KEEPALIVE void cancel_script() { script->cancel(); }
EMSCRIPTEN_KEEPALIVE int script_exit_code() { return script->outcome().exit_code; }
EMSCRIPTEN_KEEPALIVE const char* script_error() { return script->outcome().error.c_str(); }
EMSCRIPTEN_KEEPALIVE void close_script() { script.reset(); }
}
