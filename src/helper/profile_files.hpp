#pragma once

#include <span>
#include <string>
#include <vector>

#include "profiler/profile.hpp"

namespace wasmscope::helper {

/// Throws an Error that names the file, unless it is a stored profile, gzipped or not.
Profile load_profile(const std::string& path);

/// Throws Error if one of these names no format or cannot be written. Creates their folders.
void prepare_outputs(std::span<const std::string> paths);

/// Attempts every output, says how each went, and returns those that were written.
std::vector<std::string> save_outputs(const Profile& profile, std::span<const std::string> paths);

/// Saves a recording that would otherwise be lost into the temporary folder, and says where.
void rescue_profile(const Profile& profile);

}  // namespace wasmscope::helper
