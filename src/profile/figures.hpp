#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profile/profile.hpp"

namespace wasmscope {

/// Gives a thread's samples, in order, their whole microseconds: the same in a figure and in a file. Rounding the
/// running total keeps the errors from adding up.
class SampleRounder {
 public:
  std::int64_t microseconds_of(const Sample& sample);

 private:
  double total_ms_ = 0;
};

/// What a function or a call path cost. A total includes the callees.
struct Figures {
  std::uint64_t calls = 0;
  std::uint64_t self_instructions = 0;
  std::uint64_t total_instructions = 0;
  double self_ms = 0;
  double total_ms = 0;
  std::uint64_t allocated_bytes = 0;  // its own, like the next
  std::uint64_t retained_bytes = 0;
  /// Of a function that may be among unseen callers, so that its totals are only lower bounds.
  bool may_be_unseen = false;

  bool operator==(const Figures&) const = default;
};

/// One entry for each of `thread.paths`.
std::vector<Figures> path_figures(const Thread& thread);

/// For each of `thread.paths`, whether counts can lie on it. Paths through JavaScript have only time: their counts are
/// on the same paths without it.
std::vector<bool> find_counted_paths(const Profile& profile, const Thread& thread);

/// One entry for each of `profile.functions`, over all threads. A recursive function's total counts each cost once.
std::vector<Figures> function_figures(const Profile& profile);

/// The most bytes that were live at once. Several threads' peaks are added, so it may then be too high.
std::uint64_t peak_bytes(const Profile& profile);

/// Indices into `figures`, by falling self time and then self instructions. Inlined functions have no time, so with any
/// of them it is by instructions alone. Waiting is no work, and comes last.
std::vector<std::uint32_t> hottest_first(const Profile& profile, std::span<const Figures> figures);

}  // namespace wasmscope
