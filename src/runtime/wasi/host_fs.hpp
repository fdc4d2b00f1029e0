#pragma once

// The calls for which Emscripten's in-memory file system departs from POSIX. Each fails as a WASI call does.

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <ctime>
#include <string>

namespace wasmscope::wasi::host_fs {

/// Access and modification times, as utimensat takes them.
using Times = std::array<timespec, 2>;

/// Makes `fd` safe to use as the directory of an *at call, however it was moved since it was opened.
void anchor(int fd);

/// Fails unless the file system will take these bytes as they are.
void require_storable(const std::string& text);

/// Fails unless `size` bytes can be written at `offset`.
void require_room(std::uint64_t offset, std::uint64_t size);
/// The same, for a write to a regular file at its position, or at its end.
void require_room_to_write(int fd, bool at_end, std::uint64_t size);

void set_append_and_nonblock(int fd, bool append, bool nonblock);

void set_times(int fd, const Times& times);
/// Does not follow a symbolic link.
void set_times(int directory, const std::string& name, const Times& times);

void rename(int from_directory, const std::string& from, int to_directory, const std::string& to);

}  // namespace wasmscope::wasi::host_fs
