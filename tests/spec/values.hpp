#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "runtime/wasm/host.hpp"

namespace wasmscope::spec {

/// Both take a list of values as wast2json writes them.
std::vector<wasm::Slot> to_slots(const nlohmann::json& values);
/// Throws Failure unless `slots` hold just those values.
void expect_values(const nlohmann::json& values, std::span<const wasm::Slot> slots);

}  // namespace wasmscope::spec
