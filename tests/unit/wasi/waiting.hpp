#pragma once

#include "guest.hpp"

namespace wasi_test {

inline constexpr std::uint32_t realtime = 0, monotonic = 1;
inline constexpr Nanoseconds millisecond = 1'000'000;
inline constexpr Nanoseconds hour = 3'600'000 * millisecond;

inline Subscription after(Nanoseconds timeout) {
  return {.user_data = timeout, .clock_or_fd = monotonic, .timeout = timeout};
}
inline Subscription readable(Fd fd) { return {.user_data = fd, .type = EventType::readable, .clock_or_fd = fd}; }

/// The one event that the wait must give.
inline Event wait_for(Guest& guest, const std::vector<Subscription>& subscriptions) {
  REQUIRE(guest.call("poll_oneoff", guest.store(subscriptions), Guest::buffer, subscriptions.size(), Guest::out) == ok);
  REQUIRE(guest.load<std::uint32_t>() == 1);
  return guest.load<Event>(Guest::buffer);
}

inline Nanoseconds now(Guest& guest, std::uint32_t clock) {
  REQUIRE(guest.call("clock_time_get", clock, 0, Guest::out) == ok);
  return guest.load<Nanoseconds>();
}

/// Makes this process's standard input a pipe.
struct PipedInput {
  PipedInput() {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    writer = ends[1];
  }
  ~PipedInput() {
    close(writer);
    dup2(original, STDIN_FILENO);
    close(original);
  }

  int original = dup(STDIN_FILENO);
  int writer = -1;
};

}  // namespace wasi_test
