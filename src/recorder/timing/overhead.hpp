#pragma once

#include <vector>

#include "profile/profile.hpp"
#include "recorder/call_tree.hpp"

namespace wasmscope {

/// The time that a runtime's hooks are known, by their counts, to have added to one call path.
struct Overhead {
  double calls_ms = 0;  // at the edges of its calls, so partly in its caller
  double steps_ms = 0;  // in its own code
};

/// Makes that time nobody's. `overheads` is by NodeId, as are the samples' paths, and may be shorter than the tree.
void take_out_overhead(std::vector<Sample>& samples, const CallTree& tree, const std::vector<Overhead>& overheads,
                       double interval_ms);

}  // namespace wasmscope
