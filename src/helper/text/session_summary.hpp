#pragma once

#include <span>
#include <string>

#include "helper/text/screen.hpp"
#include "profiler/profile.hpp"

namespace wasmscope::helper {

/// The counters, then every capability under its state, with whether it was requested and why.
std::string capability_lines(const Profile& profile, const Screen& screen);

std::string warning_lines(std::span<const std::string> warnings, const Screen& screen);

/// The figures' tables, the capabilities, the artifacts and the warnings.
std::string full_summary(const Profile& profile, const Screen& screen);

}  // namespace wasmscope::helper
