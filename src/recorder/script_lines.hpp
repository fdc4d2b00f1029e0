#pragma once

#include <cstdint>
#include <vector>

#include "base/interner.hpp"
#include "profile/builder.hpp"
#include "profile/warnings.hpp"
#include "recorder/call_stack.hpp"

namespace wasmscope {

/// The time of a script's lines. Whenever a call path gets time, this notes which line each of its calls was at. When
/// the profile is read, each path's samples are divided among its sightings, so lines change no path's time.
class ScriptLines {
 public:
  /// Of frames, over all the stacks of lines that differ.
  static constexpr std::size_t max_frames = 500'000;

  /// The outer `depth` calls of a stack, which has been resolved, have had this time.
  void sight(CallStack& stack, std::uint32_t depth, double duration_ms);
  /// The same for stretches that may come too often to look at each.
  void sight_some(CallStack& stack, std::uint32_t depth, double duration_ms);
  /// Reporting this line took so long, which is left out of its share.
  void add_overhead(FunctionId function, std::uint32_t line, double overhead_ms);

  /// Moves the samples of the builder's latest thread to paths whose frames have lines. `path_of` is by NodeId.
  void place(ProfileBuilder& builder, const CallTree& tree, const std::vector<PathIndex>& path_of) const;
  void report(Warnings& warnings) const;

 private:
  static constexpr std::uint32_t no_stack = ~0U;

  struct Sighting {
    std::uint32_t stack;
    double duration_ms;
  };

  std::uint32_t lines_of(CallStack& stack, std::uint32_t depth);
  /// By stack, the part of its time that is not the overhead of its innermost line.
  std::vector<double> real_parts(const CallTree& tree) const;
  std::vector<PathIndex> add_stacks(ProfileBuilder& builder, const CallTree& tree,
                                    const std::vector<PathIndex>& path_of) const;

  PairInterner places_;                           // a node and a line
  PairInterner stacks_;                           // the stack of the callers, and a place
  std::vector<std::vector<Sighting>> sightings_;  // by node, in order of time
  PairInterner lines_;                            // a function and a line
  std::vector<double> overheads_ms_;              // by those
  double unsighted_ms_ = 0;
  bool is_full_ = false;
};

}  // namespace wasmscope
