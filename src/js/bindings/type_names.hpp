#pragma once

#include "js/bindings/interop.hpp"
#include "runtime/wasm/module.hpp"

namespace wasmscope::js {

inline val type_name(wasm::ValType type) { return val(std::string(wasm::to_string(type))); }

inline val type_names(const std::vector<wasm::ValType>& types) {
  val names = val::array();
  for (const wasm::ValType type : types) names.call<void>("push", type_name(type));
  return names;
}

}  // namespace wasmscope::js
