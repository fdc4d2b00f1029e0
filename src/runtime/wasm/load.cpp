#include "runtime/wasm/load.hpp"

#include <utility>

#include "runtime/wasm/decode.hpp"
#include "runtime/wasm/validate.hpp"

namespace wasmscope::wasm {

std::shared_ptr<const Module> load_module(std::vector<std::uint8_t> bytes) {
  auto module = std::make_shared<const Module>(decode_module(std::move(bytes)));
  validate_module(*module);
  return module;
}

}  // namespace wasmscope::wasm
