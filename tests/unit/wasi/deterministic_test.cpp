#include <fcntl.h>

#include <set>
#include <thread>

#include "guest.hpp"
#include "waiting.hpp"

using namespace wasi_test;

namespace {

constexpr Nanoseconds year_2000 = 946'684'800'000 * millisecond;

struct FixedGuest : Folders, Guest {
  FixedGuest() : Guest({.preopens = {{inside, "/work"}}, .deterministic = true}) {}

  std::string status_bytes(std::string_view path) {
    status(path);
    return text(out, sizeof(FileStat));
  }
};

}  // namespace

TEST_CASE("fixed clocks move when they are read, and a sleep moves all but the CPU's without waiting") {
  constexpr std::uint32_t cpu_time = 2;
  FixedGuest guest;
  CHECK(now(guest, monotonic) == 10'000);
  CHECK(now(guest, realtime) == year_2000 + 20'000);

  CHECK(wait_for(guest, {after(2 * hour), after(hour)}).user_data == hour);
  CHECK(std::holds_alternative<wasm::Returned>(guest.outcome));
  CHECK(now(guest, monotonic) == hour + 50'000);
  CHECK(now(guest, cpu_time) == 60'000);

  wait_for(guest, {{.clock_or_fd = realtime, .timeout = year_2000 + 3 * hour, .is_absolute = 1}});
  CHECK(now(guest, monotonic) == 3 * hour + 10'000);
  for (int round = 0; round < 3; ++round) {
    const Nanoseconds before = now(guest, realtime);
    wait_for(guest, {after(~0ULL)});
    CHECK(now(guest, realtime) > before);
  }
  CHECK(guest.call("clock_time_get", 4, 0, Guest::out) == inval);
}

TEST_CASE("fixed random bytes are one stream, the same in each run") {
  const auto draw = [](Guest& guest, std::uint32_t size) {
    REQUIRE(guest.call("random_get", Guest::buffer, size) == ok);
    return guest.text(Guest::buffer, size);
  };
  FixedGuest one, other;
  const std::string whole = draw(one, 4000);
  const std::string start = draw(other, 3);
  CHECK(start + draw(other, 3997) == whole);
  CHECK(std::set(whole.begin(), whole.end()).size() == 256);
}

TEST_CASE("two copies of a folder look the same to a deterministic guest") {
  const auto look = [](int hours_old) {
    FixedGuest guest;
    write_file(guest.inside / "folder/file", "text");
    fs::last_write_time(guest.inside / "folder/file", fs::file_time_type::clock::now() - std::chrono::hours(hours_old));
    REQUIRE(guest.call("fd_readdir", root, Guest::buffer, 1000, 0, Guest::out) == ok);
    const std::string listing = guest.received();
    const std::string folder = guest.status_bytes("folder");
    return listing + folder + guest.status_bytes("folder/file");
  };
  CHECK(look(1) == look(2));
}

TEST_CASE("a deterministic guest can still tell files apart, and read back the times that it sets") {
  FixedGuest guest;
  write_file(guest.inside / "a", "");
  fs::create_hard_link(guest.inside / "a", guest.inside / "link");
  CHECK(guest.status("a").inode == 1);
  CHECK(guest.status("a").modified == year_2000);
  REQUIRE(guest.call("path_filestat_set_times", root, follow, "a", 0, hour, time_flag::set_modified) == ok);
  REQUIRE(guest.call("path_unlink_file", root, "a") == ok);
  CHECK(guest.status("link").inode == 1);
  CHECK(guest.status("link").modified == hour);

  // Whether or not the file system hands out the same number again.
  REQUIRE(guest.call("path_unlink_file", root, "link") == ok);
  guest.create("b");
  CHECK(guest.status("b").inode == 2);
}

TEST_CASE("a file keeps its number while it lasts, and no later one gets it") {
  FixedGuest guest;
  const auto inode_of = [&guest](Fd fd) {
    REQUIRE(guest.call("fd_filestat_get", fd, Guest::out) == ok);
    return guest.load<FileStat>().inode;
  };
  const Fd fd = guest.create("a");
  CHECK(inode_of(fd) == 1);
  REQUIRE(guest.call("fd_close", guest.create("a")) == ok);
  REQUIRE(guest.call("path_rename", root, "a", root, "a") == ok);
  CHECK(inode_of(fd) == 1);
  REQUIRE(guest.call("path_unlink_file", root, "a") == ok);
  CHECK(inode_of(fd) == 1);
  REQUIRE(guest.call("fd_close", fd) == ok);

  REQUIRE(guest.call("path_create_directory", root, "a") == ok);
  CHECK(guest.status("a").inode == 2);
  REQUIRE(guest.call("path_remove_directory", root, "a") == ok);
  REQUIRE(guest.call("path_symlink", "b", root, "a") == ok);
  CHECK(guest.status("a", no_follow).inode == 3);
}

TEST_CASE("a deterministic guest's input is always ready, and fills its buffer however it arrives") {
  PipedInput input;
  fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
  FixedGuest guest;
  CHECK(wait_for(guest, {readable(0), after(hour)}).type == EventType::readable);
  const std::jthread writer([&input] {
    for (const char letter : std::string_view("abcdefg")) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      if (write(input.writer, &letter, 1) != 1) break;
    }
    close(std::exchange(input.writer, -1));
  });
  CHECK(guest.read(0, 5) == "abcde");
  CHECK(guest.read(0, 5) == "fg");
  CHECK(guest.read(0, 5).empty());
}
