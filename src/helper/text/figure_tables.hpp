#pragma once

#include <string>

#include "helper/text/screen.hpp"
#include "profiler/profile.hpp"

namespace wasmscope::helper {

/// The totals, the hottest functions and, if bytes were measured, the functions that allocate most.
std::string figure_tables(const Profile& profile, const Screen& screen);

/// The function's name, and what tells it from others.
std::string function_label(const Profile& profile, const FunctionInfo& function);

}  // namespace wasmscope::helper
