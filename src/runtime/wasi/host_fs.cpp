#include "runtime/wasi/host_fs.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <limits>

#include "runtime/wasi/failure.hpp"

#ifdef __EMSCRIPTEN__
#include <emscripten/em_js.h>

// clang-format off
EM_JS_DEPS(wasmscope_memfs, "$FS,$UTF8ToString");

// A descriptor acts through the path that it had when opened, where a symbolic link may stand by now.
EM_JS(bool, wasmscope_memfs_update_path, (int fd), {
  const stream = FS.getStream(fd);
  stream.path = FS.getPath(stream.node);
  try {
    return FS.lookupPath(stream.path).node === stream.node;
  } catch {
    return false;
  }
});

// Names are decoded leniently, so that an overlong form of ".." would reach the parent.
EM_JS(bool, wasmscope_memfs_round_trips, (const char* text, int size), {
  const bytes = new TextEncoder().encode(UTF8ToString(text));
  return bytes.length === size && bytes.every((byte, i) => byte === HEAPU8[text + i]);
});

// F_SETFL only ever adds flags.
EM_JS(void, wasmscope_memfs_clear_flags, (int fd, int flags), { FS.getStream(fd).flags &= ~flags; });

// A rename lets a folder into its own subfolder if that one's name begins with a dot.
EM_JS(bool, wasmscope_memfs_is_inside, (int fd, int inode), {
  let node = FS.getStream(fd).node;
  while (node.id !== inode && node.parent !== node) node = node.parent;
  return node.id === inode;
});
// clang-format on
#endif

namespace wasmscope::wasi::host_fs {

#ifdef __EMSCRIPTEN__
// A file is one typed array, and failing to allocate it throws through the whole module.
constexpr std::uint64_t max_file_size = 1 << 30;
#else
constexpr std::uint64_t max_file_size = std::numeric_limits<off_t>::max();
#endif

void anchor([[maybe_unused]] int fd) {
#ifdef __EMSCRIPTEN__
  if (!wasmscope_memfs_update_path(fd)) fail(ENOENT);
#endif
}

void require_storable(const std::string& text) {
  if (text.contains('\0')) fail(EINVAL);
#ifdef __EMSCRIPTEN__
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  if (!is_ascii && !wasmscope_memfs_round_trips(text.c_str(), text.size())) fail(EILSEQ);
#endif
}

void require_room(std::uint64_t offset, std::uint64_t size) {
  if (offset > max_file_size || size > max_file_size - offset) fail(EFBIG);
}

void require_room_to_write([[maybe_unused]] int fd, [[maybe_unused]] bool at_end, [[maybe_unused]] std::uint64_t size) {
#ifdef __EMSCRIPTEN__
  require_room(checked(lseek(fd, 0, at_end ? SEEK_END : SEEK_CUR)), size);
#endif
}

void set_append_and_nonblock(int fd, bool append, bool nonblock) {
  constexpr int both = O_APPEND | O_NONBLOCK;
#ifdef __EMSCRIPTEN__
  wasmscope_memfs_clear_flags(fd, both);
#endif
  const int others = checked(fcntl(fd, F_GETFL)) & ~both;
  checked(fcntl(fd, F_SETFL, others | (append ? O_APPEND : 0) | (nonblock ? O_NONBLOCK : 0)));
}

void set_times(int fd, const Times& times) {
#ifdef __EMSCRIPTEN__
  if (!wasmscope_memfs_update_path(fd)) return;  // the file has no name left to reach it by
#endif
  checked(futimens(fd, times.data()));
}

void set_times(int directory, const std::string& name, const Times& times) {
#ifdef __EMSCRIPTEN__
  // It follows a link whatever the flags say.
  struct stat status;
  checked(fstatat(directory, name.c_str(), &status, AT_SYMLINK_NOFOLLOW));
  if (S_ISLNK(status.st_mode)) fail(ENOTSUP);
  checked(utimensat(directory, name.c_str(), times.data(), 0));
#else
  checked(utimensat(directory, name.c_str(), times.data(), AT_SYMLINK_NOFOLLOW));
#endif
}

void rename(int from_directory, const std::string& from, int to_directory, const std::string& to) {
#ifdef __EMSCRIPTEN__
  struct stat status;
  checked(fstatat(from_directory, from.c_str(), &status, AT_SYMLINK_NOFOLLOW));
  if (wasmscope_memfs_is_inside(to_directory, status.st_ino)) fail(EINVAL);
#endif
  checked(renameat(from_directory, from.c_str(), to_directory, to.c_str()));
}

}  // namespace wasmscope::wasi::host_fs
