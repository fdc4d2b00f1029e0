#include <fcntl.h>
#include <sys/time.h>

#include <chrono>
#include <csignal>

#include "guest.hpp"
#include "waiting.hpp"

using namespace wasi_test;

TEST_CASE("clocks") {
  Guest guest;
  const auto host_now = [] { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()); };
  const Nanoseconds before = host_now().count();
  const Nanoseconds reading = now(guest, realtime);
  CHECK(reading >= before);
  CHECK(reading <= static_cast<Nanoseconds>(host_now().count()));

  for (std::uint32_t clock = 0; clock < 4; clock++) {
    CHECK(now(guest, clock) > 0);
    REQUIRE(guest.call("clock_res_get", clock, Guest::out) == ok);
    CHECK(guest.load<Nanoseconds>() > 0);
  }
  CHECK(guest.call("clock_time_get", 4, 0, Guest::out) == inval);
}

TEST_CASE("a sleep is handed to the driver, for the soonest clock") {
  Guest guest;
  CHECK(wait_for(guest, {after(2 * hour), after(hour), after(~0ULL)}).user_data == hour);
  CHECK(std::get<wasm::Sleep>(guest.outcome).duration_ms == 3'600'000);

  const Nanoseconds start = now(guest, realtime);
  wait_for(guest, {{.clock_or_fd = realtime, .timeout = start + hour, .is_absolute = 1}});
  const double duration_ms = std::get<wasm::Sleep>(guest.outcome).duration_ms;
  CHECK(duration_ms <= 3'600'000);
  CHECK(duration_ms >= 3'599'999 - static_cast<double>(now(guest, realtime) - start) / millisecond);

  wait_for(guest, {{.clock_or_fd = realtime, .timeout = start - hour, .is_absolute = 1}});
  CHECK(std::holds_alternative<wasm::Returned>(guest.outcome));
  CHECK(guest.call("poll_oneoff", 0, 0, 0, Guest::out) == inval);
}

TEST_CASE_METHOD(GuestWithFolder, "a file is always ready, and a bad subscription reports its error") {
  write_file(inside / "file", "12345");
  const Fd fd = open("file");
  read(fd, 2);
  const Event event = wait_for(*this, {after(hour), readable(fd)});
  CHECK(event.type == EventType::readable);
  CHECK(event.available_bytes == 3);
  CHECK(std::holds_alternative<wasm::Returned>(outcome));

  CHECK(wait_for(*this, {after(hour), readable(99)}).error == badf);
  CHECK(wait_for(*this, {{.clock_or_fd = 9, .timeout = hour}}).error == inval);
}

TEST_CASE("the process's input is awaited, and stays blocking for the shell") {
  const PipedInput input;
  Guest guest;
  REQUIRE(guest.call("fd_fdstat_set_flags", 0, fd_flag::nonblock) == ok);
  CHECK((fcntl(STDIN_FILENO, F_GETFL) & O_NONBLOCK) == 0);
  CHECK(guest.call("fd_read", 0, guest.io_vector(1), 1, Guest::out) == again);

  const Nanoseconds start = now(guest, monotonic);
  CHECK(wait_for(guest, {readable(0), after(2 * millisecond)}).type == EventType::clock);
  CHECK(now(guest, monotonic) - start >= 2 * millisecond);

  REQUIRE(write(input.writer, "hi", 2) == 2);
  CHECK(wait_for(guest, {readable(0), after(hour)}).type == EventType::readable);
  CHECK(guest.read(0) == "hi");
}

TEST_CASE("a signal ends a blocked read or wait") {
  const PipedInput input;
  Guest guest;
  struct sigaction handler{};
  handler.sa_handler = [](int) {};
  sigaction(SIGALRM, &handler, nullptr);
  const itimerval every_5_ms{.it_interval = {.tv_usec = 5000}, .it_value = {.tv_usec = 5000}};
  setitimer(ITIMER_REAL, &every_5_ms, nullptr);

  const Errno read_result = guest.call("fd_read", 0, guest.io_vector(1), 1, Guest::out);
  const Errno wait_result =
      guest.call("poll_oneoff", guest.store(std::array{readable(0)}), Guest::buffer, 1, Guest::out);
  const itimerval never{};
  setitimer(ITIMER_REAL, &never, nullptr);
  CHECK(read_result == intr);
  CHECK(wait_result == intr);
}
