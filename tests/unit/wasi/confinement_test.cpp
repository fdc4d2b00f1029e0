#include <sys/stat.h>

#include "guest.hpp"

using namespace wasi_test;

namespace {

struct ConfinedGuest : GuestWithFolder {
  ConfinedGuest() {
    write_file(outside / "secret", "secret");
    write_file(inside / "a/b/mine", "mine");
    fs::create_symlink("../outside", inside / "relative");
    fs::create_symlink(outside, inside / "absolute");
    fs::create_symlink("../outside/secret", inside / "to_secret");
    fs::create_symlink("../outside/new", inside / "to_new");
    fs::create_symlink("../..", inside / "a/b/to_root");
  }

  void check_outside_is_untouched() const {
    CHECK(std::distance(fs::recursive_directory_iterator(outside), {}) == 1);
    CHECK(std::distance(fs::directory_iterator(top), {}) == 2);
    CHECK(read_file(outside / "secret") == "secret");
    CHECK(fs::last_write_time(outside / "secret") > fs::last_write_time(top) - std::chrono::hours(1));
  }
};

}  // namespace

TEST_CASE_METHOD(ConfinedGuest, "no call takes a path that leads outside") {
  const std::vector<std::string> ways_out = {"../outside/", "a/../../outside/",        "relative/",
                                             "absolute/",   "a/b/to_root/../outside/", "./..//inside/../outside/",
                                             outside / ""};
  for (const std::string& way : ways_out) {
    CAPTURE(way);
    const std::string secret = way + "secret";
    const std::string fresh = way + "new";
    CHECK(try_open(way) == notcapable);
    CHECK(try_open(secret, open_flag::truncate, rights::write) == notcapable);
    CHECK(try_open(fresh, open_flag::create) == notcapable);
    CHECK(call("path_filestat_get", root, no_follow, way, out) == notcapable);
    CHECK(call("path_filestat_set_times", root, no_follow, secret, 0, 0, time_flag::set_modified) == notcapable);
    CHECK(call("path_readlink", root, secret, buffer, 100, out) == notcapable);
    CHECK(call("path_create_directory", root, fresh) == notcapable);
    CHECK(call("path_remove_directory", root, fresh) == notcapable);
    CHECK(call("path_unlink_file", root, secret) == notcapable);
    CHECK(call("path_rename", root, secret, root, "taken") == notcapable);
    CHECK(call("path_rename", root, "a/b/mine", root, fresh) == notcapable);
    CHECK(call("path_link", root, no_follow, secret, root, "taken") == notcapable);
    CHECK(call("path_link", root, no_follow, "a/b/mine", root, fresh) == notcapable);
    CHECK(call("path_symlink", "mine", root, fresh) == notcapable);
  }
  check_outside_is_untouched();
}

TEST_CASE_METHOD(ConfinedGuest, "a last name that links outside is never followed") {
  CHECK(try_open("to_secret") == notcapable);
  CHECK(try_open("to_new", open_flag::create) == notcapable);
  CHECK(call("path_open", root, no_follow, "to_new", open_flag::create, rights::write, 0, 0, out) == loop);
  CHECK(call("path_create_directory", root, "to_new") == exist);
  CHECK(call("path_create_directory", root, "to_new/") == notdir);
  CHECK(call("path_rename", root, "relative/", root, "taken") == notdir);
  CHECK(call("path_link", root, follow, "to_secret", root, "taken") == notcapable);
  CHECK(call("path_filestat_set_times", root, follow, "to_secret", 0, 0, time_flag::set_modified) == notcapable);
  call("path_filestat_set_times", root, no_follow, "to_secret", 0, 0, time_flag::set_modified);
  CHECK(call("path_symlink", outside.string(), root, "planted") == notcapable);
  check_outside_is_untouched();
}

TEST_CASE_METHOD(ConfinedGuest, "an open directory follows a rename, not a link put in its place") {
  const Fd held = open("a");
  REQUIRE(call("path_rename", root, "a", root, "moved") == ok);
  REQUIRE(call("path_symlink", "../outside", root, "a") == ok);
  CHECK(try_open("secret", 0, rights::read, held) == noent);
  CHECK(read(open("b/mine", 0, rights::read, held)) == "mine");
  CHECK(try_open("../to_secret", 0, rights::read, held) == notcapable);
}

TEST_CASE_METHOD(ConfinedGuest, "what was removed while open does not act on a link put in its place") {
  REQUIRE(call("path_create_directory", root, "gone") == ok);
  const Fd folder = open("gone");
  const Fd file = open("a/b/mine");
  REQUIRE(call("path_remove_directory", root, "gone") == ok);
  REQUIRE(call("path_rename", root, "relative", root, "gone") == ok);
  REQUIRE(call("path_unlink_file", root, "a/b/mine") == ok);
  REQUIRE(call("path_symlink", "../../../outside/secret", root, "a/b/mine") == ok);

  CHECK(try_open("secret", 0, rights::read, folder) == noent);
  CHECK(try_open("new", open_flag::create, rights::write, folder) == noent);
  CHECK(call("fd_filestat_set_times", file, 0, 0, time_flag::set_modified) == ok);
  CHECK(read(file) == "mine");
  check_outside_is_untouched();
}

TEST_CASE_METHOD(ConfinedGuest, "random paths open what the host would, unless a step leaves the folder") {
  const std::vector<std::string> names = {"a", "b", "mine", "..", "..", ".", "", "to_root", "relative", "inside"};
  std::uint32_t seed = 7;
  const auto below = [&seed](std::size_t limit) { return ((seed = seed * 1664525 + 1013904223) >> 16) % limit; };
  int opened = 0;
  for (int round = 0; round < 3000; round++) {
    std::string path = below(2) ? "a/b" : "a";
    bool leaves = false;
    for (auto steps = below(6); steps > 0; steps--) {
      path += '/' + names[below(names.size())];
      std::error_code error;
      const fs::path real = fs::canonical(inside / path, error);
      leaves |= !error && !real.string().starts_with(fs::canonical(inside).string());
    }
    CAPTURE(path);
    struct stat expected{};
    const bool exists = stat((inside / path).c_str(), &expected) == 0;
    const Errno result = call("path_filestat_get", root, follow, path, out);
    REQUIRE((result == notcapable) == leaves);
    REQUIRE((result == ok) == (exists && !leaves));
    if (result != ok) continue;
    REQUIRE(load<FileStat>().inode == expected.st_ino);
    opened++;
  }
  CHECK(opened > 500);
}
