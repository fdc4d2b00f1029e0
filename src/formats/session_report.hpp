#pragma once

#include <array>
#include <string_view>

#include "formats/json_writer.hpp"
#include "profiler/profile.hpp"

namespace wasmscope::formats {

/// Indexed by CapabilityState.
inline constexpr std::array<std::string_view, 3> capability_state_names = {"enabled", "disabled", "unavailable"};

/// The fields `capabilities`, `artifacts` and `warnings`, which the summary and the stored profile share.
void write_session_report(JsonWriter& json, const Profile& profile);

}  // namespace wasmscope::formats
