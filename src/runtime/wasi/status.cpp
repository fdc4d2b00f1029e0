// What is known about descriptors and files: their types, flags and times.
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/wasi/calls.hpp"
#include "runtime/wasi/failure.hpp"
#include "runtime/wasi/host_fs.hpp"
#include "runtime/wasi/resolve.hpp"
#include "runtime/wasi/timespec.hpp"

namespace wasmscope::wasi {
namespace {

const std::string& preopen_name(const Descriptor& descriptor) {
  if (!descriptor.preopen_name) fail(EBADF);
  return *descriptor.preopen_name;
}

/// Rights describe a descriptor but do not limit it. A guest's libc reads its access mode from them, and takes a
/// character device that cannot seek for a terminal.
Rights rights_of(const Descriptor& descriptor) {
  const bool can_seek = descriptor.type == FileType::regular_file || descriptor.type == FileType::block_device ||
                        (descriptor.type == FileType::character_device && !isatty(descriptor.host.get()));
  Rights rights = rights::all;
  if (!descriptor.is_readable) rights &= ~(rights::read | rights::list);
  if (!descriptor.is_writable) rights &= ~(rights::write | rights::resize);
  if (!can_seek) rights &= ~rights::seek_and_tell;
  return descriptor.type == FileType::directory ? rights | rights::list : rights;
}

FileStat to_file_stat(Context& context, const struct stat& status) {
  const FileStat real{.device = status.st_dev,
                      .inode = status.st_ino,
                      .type = file_type(status.st_mode),
                      .links = status.st_nlink,
                      .size = static_cast<std::uint64_t>(status.st_size),
                      .accessed = to_nanoseconds(status.st_atim),
                      .modified = to_nanoseconds(status.st_mtim),
                      .changed = to_nanoseconds(status.st_ctim)};
  return context.fixed ? context.fixed->disguise(real) : real;
}

timespec time_to_set(Context& context, Nanoseconds time, bool is_given, bool is_now) {
  if (is_given && is_now) fail(EINVAL);
  if (context.fixed && (is_given || is_now)) {
    if (is_now) time = context.fixed->read_clock(clock_id::realtime);
    context.fixed->allow_file_time(time);
    return to_timespec(time);
  }
  return is_given ? to_timespec(time) : timespec{.tv_nsec = is_now ? UTIME_NOW : UTIME_OMIT};
}

host_fs::Times times_to_set(Context& context, Nanoseconds accessed, Nanoseconds modified, Flags flags) {
  return {time_to_set(context, accessed, flags & time_flag::set_accessed, flags & time_flag::accessed_now),
          time_to_set(context, modified, flags & time_flag::set_modified, flags & time_flag::modified_now)};
}

}  // namespace

void fd_prestat_get(Descriptors& descriptors, Fd fd, Pointer<PreopenStat> result) {
  result.store({.name_size = static_cast<Size>(preopen_name(descriptors[fd]).size())});
}

void fd_prestat_dir_name(Descriptors& descriptors, Fd fd, Bytes room) {
  const std::string& name = preopen_name(descriptors[fd]);
  if (name.size() > room.size()) fail(ENAMETOOLONG);
  fill(room, name.data(), name.size());
}

void fd_fdstat_get(Descriptors& descriptors, Fd fd, Pointer<FdStat> result) {
  const Descriptor& descriptor = descriptors[fd];
  result.store({.type = descriptor.type,
                .flags = descriptor.flags,
                .rights = rights_of(descriptor),
                .inherited_rights = descriptor.type == FileType::directory ? rights::all : 0});
}

void fd_fdstat_set_flags(Descriptors& descriptors, Fd fd, Flags flags) {
  constexpr Flags changeable = fd_flag::append | fd_flag::nonblock;
  Descriptor& descriptor = descriptors[fd];
  if (flags & ~fd_flag::all) fail(EINVAL);
  if (descriptor.host.is_owned()) {
    host_fs::set_append_and_nonblock(descriptor.host.get(), flags & fd_flag::append, flags & fd_flag::nonblock);
  }
  descriptor.flags = (descriptor.flags & ~changeable) | (flags & changeable);
}

void fd_filestat_get(Context& context, Fd fd, Pointer<FileStat> result) {
  const Descriptor& descriptor = context.descriptors[fd];
  struct stat status{};
  if (descriptor.host) checked(fstat(descriptor.host.get(), &status));
  result.store(to_file_stat(context, status));
}

void fd_filestat_set_times(Context& context, Fd fd, Nanoseconds accessed, Nanoseconds modified, Flags flags) {
  const int host = context.descriptors.host(fd, EINVAL);
  host_fs::set_times(host, times_to_set(context, accessed, modified, flags));
}

void path_filestat_get(Context& context, Fd fd, Flags lookup, std::string_view path, Pointer<FileStat> result) {
  const Location location = resolve(context.descriptors.directory(fd), path, last_link_for(lookup));
  const auto status = location.status();
  if (!status) fail(errno);
  result.store(to_file_stat(context, *status));
}

void path_filestat_set_times(Context& context, Fd fd, Flags lookup, std::string_view path, Nanoseconds accessed,
                             Nanoseconds modified, Flags flags) {
  const Location location = resolve(context.descriptors.directory(fd), path, last_link_for(lookup));
  host_fs::set_times(location.directory.get(), location.name, times_to_set(context, accessed, modified, flags));
}

}  // namespace wasmscope::wasi
