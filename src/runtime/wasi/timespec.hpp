#pragma once

#include <ctime>

#include "runtime/wasi/abi.hpp"

namespace wasmscope::wasi {

inline constexpr Nanoseconds one_second = 1'000'000'000;

/// WASI has no time before 1970.
inline Nanoseconds to_nanoseconds(timespec time) {
  return time.tv_sec < 0 ? 0 : time.tv_sec * one_second + time.tv_nsec;
}

inline timespec to_timespec(Nanoseconds time) {
  return {.tv_sec = static_cast<time_t>(time / one_second), .tv_nsec = static_cast<long>(time % one_second)};
}

}  // namespace wasmscope::wasi
