#include "runtime/wasi/fixed_world.hpp"

#include <algorithm>

#include "runtime/wasi/timespec.hpp"

namespace wasmscope::wasi {
namespace {

constexpr Nanoseconds one_millisecond = one_second / 1000;
constexpr Nanoseconds start_of_2000 = 946'684'800 * one_second;
/// About 146 years: every clock stays within a signed 64-bit count.
constexpr Nanoseconds longest_sleep = Nanoseconds{1} << 62;

/// SplitMix64.
std::uint64_t next_random(std::uint64_t& state) {
  std::uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace

Nanoseconds FixedWorld::read_clock(std::uint32_t clock) {
  worked_ += tick;
  return worked_ + (clock <= clock_id::monotonic ? slept_ : 0) + (clock == clock_id::realtime ? start_of_2000 : 0);
}

void FixedWorld::sleep(Nanoseconds duration) { slept_ += std::min(duration, longest_sleep - slept_); }

void FixedWorld::fill_randomly(std::span<std::uint8_t> bytes) {
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(next_random(random_state_));
}

std::uint64_t FixedWorld::inode_of(std::uint64_t host_device, std::uint64_t host_inode) {
  std::uint64_t& inode = inodes_[{host_device, host_inode}];
  if (inode == 0) inode = ++last_inode_;
  return inode;
}

void FixedWorld::forget(std::uint64_t host_device, std::uint64_t host_inode) { inodes_[{host_device, host_inode}] = 0; }

void FixedWorld::allow_file_time(Nanoseconds time) { allowed_times_.insert(time / one_millisecond); }

FileStat FixedWorld::disguise(FileStat status) {
  const auto shown = [this](Nanoseconds time) {
    return allowed_times_.contains(time / one_millisecond) ? time - time % one_millisecond : start_of_2000;
  };
  const bool is_directory = status.type == FileType::directory;
  return {.device = 1,
          .inode = inode_of(status.device, status.inode),
          .type = status.type,
          .links = is_directory ? 1 : status.links,
          .size = is_directory ? 0 : status.size,
          .accessed = shown(status.accessed),
          .modified = shown(status.modified),
          .changed = start_of_2000};
}

}  // namespace wasmscope::wasi
