#pragma once

#include <string_view>

#include "formats/reader/json_document.hpp"

namespace wasmscope::formats {

/// The JSON of a profile that wasmscope stored, in a version that this release reads. For any other file, throws an
/// Error that says what it is.
JsonDocument parse_profile_json(std::string_view bytes);

}  // namespace wasmscope::formats
