#pragma once

#include <vector>

#include "runtime/interp/store.hpp"
#include "runtime/program.hpp"

namespace wasmscope {

/// One entry for each of the module's imports: the embedder's if it has one, else WASI's.
/// Throws Error naming the imports that neither supplies.
std::vector<interp::Extern> resolve_imports(interp::Store& store, const wasm::Module& module,
                                            const ImportProvider& provide, wasi::Wasi& wasi);

}  // namespace wasmscope
