#pragma once

#include <string>

#include "profiler/profile.hpp"

namespace wasmscope::formats {

/// The JSON behind `profile.summary()` and `report --json`: functions, hottest first, and the session's report.
std::string write_summary(const Profile& profile);

/// The JSON behind `profile.tree()`: every call path with its figures.
std::string write_tree(const Profile& profile);

}  // namespace wasmscope::formats
