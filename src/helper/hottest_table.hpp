#pragma once

#include <string>

#include "profiler/profile.hpp"

namespace wasmscope::helper {

/// A line of totals and an aligned table of the hottest functions, safe to show in a terminal.
std::string hottest_table(const Profile& profile);

/// The profile's warnings, a line each, safe to show in a terminal.
std::string warning_lines(const Profile& profile);

}  // namespace wasmscope::helper
