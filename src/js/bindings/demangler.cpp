// Defines demangle() as a call of the module that src/js/demangle loads, which keeps the real one out of the core.
#include <emscripten/bind.h>

#include <utility>

#include "js/bindings/interop.hpp"
#include "runtime/symbols/demangle/demangle.hpp"
#include "runtime/symbols/symbols.hpp"

namespace wasmscope::js {
namespace {

val demangler;

void set_demangler(val function) { demangler = std::move(function); }

val has_mangled_names(const val& module) {
  return guarded([&] { return val(symbols::has_mangled_names(to_bytes(module))); });
}

}  // namespace

EMSCRIPTEN_BINDINGS(demangler) {
  emscripten::function("setDemangler", set_demangler);
  emscripten::function("hasMangledNames", has_mangled_names);
}

}  // namespace wasmscope::js

std::string wasmscope::symbols::demangle(std::string_view name) {
  if (js::demangler.isUndefined()) return std::string(name);
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(name.data()), name.size());
  return js::demangler(js::view_of(bytes)).as<std::string>();
}
