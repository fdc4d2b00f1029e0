// dist/demangle.wasm, which load.ts drives. It works on one text: a name goes in, and its demangled form comes out.
#include <emscripten/em_macros.h>

#include <string>

#include "runtime/symbols/demangle/demangle.hpp"

namespace {
std::string text;
}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE char* resize_text(std::size_t size) {
  text.resize(size);
  return text.data();
}

/// Returns the new size.
EMSCRIPTEN_KEEPALIVE std::size_t demangle_text() {
  text = wasmscope::symbols::demangle(text);
  return text.size();
}

}  // extern "C"
