#include "guest.hpp"

using namespace wasi_test;

namespace {

/// Lists a directory as a libc does, through a buffer of `size` bytes. Folders get a slash, links an @.
std::vector<std::string> list_in_steps(Guest& guest, Fd fd, std::uint32_t size, std::uint64_t cookie = 0) {
  std::vector<std::string> names;
  for (std::uint32_t used = size; used == size;) {
    REQUIRE(guest.call("fd_readdir", fd, Guest::buffer, size, cookie, Guest::out) == ok);
    used = guest.load<std::uint32_t>();
    for (std::uint32_t at = 0; at + sizeof(DirectoryEntryHeader) <= used;) {
      const auto header = guest.load<DirectoryEntryHeader>(Guest::buffer + at);
      at += sizeof header + header.name_size;
      if (at > used) break;
      names.push_back(guest.text(Guest::buffer + at - header.name_size, header.name_size));
      if (header.type == FileType::directory) names.back() += '/';
      if (header.type == FileType::symbolic_link) names.back() += '@';
      cookie = header.next_cookie;
    }
  }
  return names;
}

}  // namespace

TEST_CASE_METHOD(GuestWithFolder, "a directory is listed in order through a buffer of any size") {
  write_file(inside / "zebra", "");
  write_file(inside / "+first/é", "");
  fs::create_symlink("zebra", inside / "link");
  const std::vector<std::string> expected = {"./", "../", "+first/", "link@", "zebra"};
  for (std::uint32_t size = 30; size < 150; size++) REQUIRE(list_in_steps(*this, root, size) == expected);
  CHECK(list_in_steps(*this, open("+first"), 100, 2) == std::vector<std::string>{"é"});
  CHECK(list_in_steps(*this, root, 100, ~0ULL).empty());

  REQUIRE(call("fd_readdir", root, buffer, 100, 4, out) == ok);
  CHECK(load<DirectoryEntryHeader>(buffer).inode == status("zebra").inode);
  CHECK(call("fd_readdir", open("zebra"), buffer, 100, 0, out) == notdir);
}

TEST_CASE_METHOD(GuestWithFolder, "removing entries while listing skips none, and starting over sees the change") {
  for (const char* name : {"a", "b", "c"}) write_file(inside / name, "");
  REQUIRE(call("fd_readdir", root, buffer, 76, 0, out) == ok);
  REQUIRE(call("path_unlink_file", root, "a") == ok);
  CHECK(list_in_steps(*this, root, 100, 3) == std::vector<std::string>{"b", "c"});
  CHECK(list_in_steps(*this, root, 100) == std::vector<std::string>{"./", "../", "b", "c"});
}

TEST_CASE_METHOD(GuestWithFolder, "directories are made and removed") {
  REQUIRE(call("path_create_directory", root, "a") == ok);
  REQUIRE(call("path_create_directory", root, "./a//b/") == ok);
  CHECK(fs::is_directory(inside / "a/b"));
  CHECK(call("path_create_directory", root, "a") == exist);
  CHECK(call("path_create_directory", root, ".") == exist);
  CHECK(call("path_create_directory", root, "x/y") == noent);
  CHECK(call("path_remove_directory", root, "a") == notempty);
  CHECK(call("path_remove_directory", root, "a/b/.") == inval);
  CHECK(call("path_unlink_file", root, "a/b") == isdir);
  REQUIRE(call("path_remove_directory", root, "a/b/") == ok);
  CHECK(fs::is_empty(inside / "a"));
}

TEST_CASE_METHOD(GuestWithFolder, "a trailing slash means a directory") {
  write_file(inside / "file", "");
  fs::create_directory(inside / "folder");
  fs::create_symlink("folder", inside / "link");
  CHECK(try_open("file/") == notdir);
  CHECK(try_open("new/", open_flag::create) == isdir);
  CHECK(call("path_unlink_file", root, "file/") == notdir);
  CHECK(call("path_rename", root, "file", root, "new/") == notdir);
  CHECK(call("path_symlink", "file", root, "new/") == noent);
  CHECK(call("path_remove_directory", root, "link/") == notdir);
  CHECK(status("link/", no_follow).type == FileType::directory);
  CHECK(call("path_rename", root, "folder/", root, "moved/") == ok);
}

TEST_CASE_METHOD(GuestWithFolder, "entries are renamed") {
  write_file(inside / "a/.hidden/old", "old");
  write_file(inside / "new", "new");
  REQUIRE(call("path_rename", root, "new", open("a"), ".hidden/old") == ok);
  CHECK(read_file(inside / "a/.hidden/old") == "new");
  CHECK(call("path_rename", root, "new", root, "other") == noent);
  CHECK(call("path_rename", root, "a", root, "a/.hidden/a") == inval);
  CHECK(call("path_rename", root, ".", root, "other") == busy);
}

TEST_CASE_METHOD(GuestWithFolder, "symbolic links are made, read and followed") {
  write_file(inside / "a/b/file", "content");
  REQUIRE(call("path_symlink", "a/b", root, "shortcut") == ok);
  REQUIRE(call("path_symlink", "../shortcut/file", root, "a/alias") == ok);
  CHECK(read(open("a/alias")) == "content");
  CHECK(read(open("shortcut/../b/file")) == "content");
  CHECK(status("a/alias").size == 7);
  CHECK(status("a/alias", no_follow).type == FileType::symbolic_link);
  CHECK(call("path_open", root, no_follow, "a/alias", 0, rights::read, 0, 0, out) == loop);

  REQUIRE(call("path_readlink", root, "a/alias", buffer, 100, out) == ok);
  CHECK(received() == "../shortcut/file");
  REQUIRE(call("path_readlink", root, "a/alias", buffer, 4, out) == ok);
  CHECK(received() == "../s");
  CHECK(call("path_readlink", root, "a", buffer, 100, out) == inval);

  REQUIRE(call("path_symlink", "later", root, "dangling") == ok);
  CHECK(try_open("dangling", open_flag::create | open_flag::exclusive) == exist);
  create("dangling");
  CHECK(fs::exists(inside / "later"));
  REQUIRE(call("path_unlink_file", root, "dangling") == ok);
  CHECK(fs::exists(inside / "later"));

  REQUIRE(call("path_symlink", "circle", root, "circle") == ok);
  CHECK(try_open("circle") == loop);
  CHECK(try_open("circle/file") == loop);
}

TEST_CASE_METHOD(GuestWithFolder, "a hard link shares its file") {
  write_file(inside / "file", "shared");
  REQUIRE(call("path_link", root, no_follow, "file", root, "twin") == ok);
  CHECK(status("twin").inode == status("file").inode);
  CHECK(status("twin").links == 2);
  CHECK(call("path_link", root, no_follow, "file", root, "twin") == exist);
}
