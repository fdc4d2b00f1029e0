#pragma once

#include <span>

#include "profiler/profile.hpp"

namespace wasmscope {

/// One profile with every thread of these, lined up by their start times. A function that several of them ran is one
/// function. It has counts only if all of them do. Throws Error if there is none.
Profile merge_profiles(std::span<const Profile* const> profiles);

}  // namespace wasmscope
