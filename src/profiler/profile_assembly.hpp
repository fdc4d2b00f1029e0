#pragma once

#include <string>
#include <vector>

#include "profiler/call_tree.hpp"
#include "profiler/function_registry.hpp"
#include "profiler/options.hpp"
#include "profiler/profile.hpp"

namespace wasmscope {

/// Adds the profile's thread and its functions: the paths that have a figure, and their callers. The samples' paths
/// are NodeIds.
void add_thread(Profile& profile, const FunctionRegistry& registry, const CallTree& tree, std::vector<Sample> samples,
                std::vector<Marker> markers);

/// The modules of the profile's functions. If a filter left it none, that of the first of `candidates` to have one.
std::string name_of(const Profile& profile, const FunctionRegistry& registry,
                    const std::vector<FunctionId>& candidates);

std::vector<Capability> capabilities_of(const ProfileOptions& options, Trigger trigger);

/// Marks instructions unavailable in a profile of scripts alone. Needs its functions and capabilities.
void note_missing_instructions(Profile& profile);

}  // namespace wasmscope
