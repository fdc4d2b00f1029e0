#pragma once

#include <string>

#include "helper/text/screen.hpp"
#include "profiler/profile.hpp"

namespace wasmscope::helper {

/// The totals, the hottest functions and, if bytes were measured, the functions that allocate most.
std::string figure_tables(const Profile& profile, const Screen& screen);

}  // namespace wasmscope::helper
