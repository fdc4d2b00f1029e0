#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/wasm/module.hpp"

namespace wasmscope {

/// Whether a run's arguments go to the export that it invokes. Otherwise they are its command line, also when `_start`
/// is asked for by name.
inline bool export_takes_arguments(const std::optional<std::string>& invoke) { return invoke && *invoke != "_start"; }

/// The exports that a run calls, in order, after the start function: `_initialize` and `invoke`, or else `_start`. Only
/// the module's exports and start are read. Throws Error if there is nothing to call.
std::vector<wasm::Export> entry_points(const wasm::Module& module, const std::optional<std::string>& invoke);

}  // namespace wasmscope
