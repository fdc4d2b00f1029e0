// Reading, writing and resizing through an open descriptor.
#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/wasi/calls.hpp"
#include "runtime/wasi/failure.hpp"
#include "runtime/wasi/host_fs.hpp"
#include "runtime/wasi/steady_streams.hpp"

namespace wasmscope::wasi {
namespace {

Descriptor& for_reading(Descriptor& descriptor) {
  if (descriptor.type == FileType::directory) fail(EISDIR);
  if (!descriptor.is_readable) fail(EBADF);
  return descriptor;
}

Descriptor& for_writing(Descriptor& descriptor) {
  if (!descriptor.is_writable) fail(EBADF);
  return descriptor;
}

int seekable(const Descriptor& descriptor) {
  if (descriptor.type == FileType::directory) fail(EBADF);
  if (!descriptor.host) fail(ESPIPE);
  return descriptor.host.get();
}

Bytes bytes_of(const iovec& part) { return {static_cast<std::uint8_t*>(part.iov_base), part.iov_len}; }

Size read_supplied_input(Descriptor& descriptor, const Buffers& buffers) {
  const std::size_t start = descriptor.input_position;
  for (const iovec& part : buffers.parts) {
    Bytes room = bytes_of(part);
    const auto unread = std::span(descriptor.input).subspan(descriptor.input_position);
    descriptor.input_position += fill(room, unread.data(), unread.size());
  }
  return descriptor.input_position - start;
}

Size read_process_input(const Buffers& buffers) {
  Size done = 0;
  for (const iovec& part : buffers.parts) {
    const std::size_t size = read_fully(STDIN_FILENO, bytes_of(part));
    done += size;
    if (size < part.iov_len) break;
  }
  return done;
}

/// The process's own streams stay blocking whatever the guest asks, as the shell shares them.
void emulate_nonblocking_read(const Descriptor& descriptor) {
  if (descriptor.host.is_owned() || !(descriptor.flags & fd_flag::nonblock)) return;
  pollfd stream{.fd = descriptor.host.get(), .events = POLLIN};
  if (checked(poll(&stream, 1, 0)) == 0) fail(EAGAIN);
}

}  // namespace

void fd_read(Descriptors& descriptors, Fd fd, const Buffers& buffers, Pointer<Size> done) {
  Descriptor& descriptor = for_reading(descriptors[fd]);
  const bool may_block = buffers.size > 0 && !(descriptor.flags & fd_flag::nonblock);
  if (may_block && descriptor.await_input) descriptor.await_input();
  if (descriptor.reads_process_input) return done.store(read_process_input(buffers));
  if (!descriptor.host) return done.store(read_supplied_input(descriptor, buffers));
  emulate_nonblocking_read(descriptor);
  done.store(checked(readv(descriptor.host.get(), buffers.parts.data(), buffers.parts.size())));
}

void fd_write(Descriptors& descriptors, Fd fd, const Buffers& buffers, Pointer<Size> done) {
  const Descriptor& descriptor = for_writing(descriptors[fd]);
  if (!descriptor.host) {
    for (const iovec& part : buffers.parts) descriptor.output(bytes_of(part));
    return done.store(buffers.size);
  }
  if (descriptor.type == FileType::regular_file) {
    host_fs::require_room_to_write(descriptor.host.get(), descriptor.flags & fd_flag::append, buffers.size);
  }
  done.store(checked(writev(descriptor.host.get(), buffers.parts.data(), buffers.parts.size())));
}

void fd_pread(Descriptors& descriptors, Fd fd, const Buffers& buffers, FileOffset offset, Pointer<Size> done) {
  const int host = seekable(for_reading(descriptors[fd]));
  done.store(checked(preadv(host, buffers.parts.data(), buffers.parts.size(), offset)));
}

void fd_pwrite(Descriptors& descriptors, Fd fd, const Buffers& buffers, FileOffset offset, Pointer<Size> done) {
  const int host = seekable(for_writing(descriptors[fd]));
  host_fs::require_room(offset, buffers.size);
  done.store(checked(pwritev(host, buffers.parts.data(), buffers.parts.size(), offset)));
}

void fd_seek(Descriptors& descriptors, Fd fd, std::int64_t distance, std::uint32_t whence,
             Pointer<FileOffset> position) {
  constexpr std::array origins = {SEEK_SET, SEEK_CUR, SEEK_END};
  const int host = seekable(descriptors[fd]);
  if (whence >= origins.size()) fail(EINVAL);
  position.store(checked(lseek(host, distance, origins[whence])));
}

void fd_tell(Descriptors& descriptors, Fd fd, Pointer<FileOffset> position) {
  position.store(checked(lseek(seekable(descriptors[fd]), 0, SEEK_CUR)));
}

/// Advice changes nothing that a guest can see, so it is only checked.
void fd_advise(Descriptors& descriptors, Fd fd, FileOffset /*offset*/, FileOffset /*size*/, std::uint32_t advice) {
  constexpr std::uint32_t kinds_of_advice = 6;
  seekable(descriptors[fd]);
  if (advice >= kinds_of_advice) fail(EINVAL);
}

void fd_allocate(Descriptors& descriptors, Fd fd, FileOffset offset, FileOffset size) {
  const int host = seekable(for_writing(descriptors[fd]));
  host_fs::require_room(offset, size);
  if (const int error = posix_fallocate(host, offset, size)) fail(error);
}

void fd_filestat_set_size(Descriptors& descriptors, Fd fd, FileOffset size) {
  const int host = descriptors.host(fd, EINVAL);
  host_fs::require_room(0, size);
  checked(ftruncate(host, size));
}

void fd_sync(Descriptors& descriptors, Fd fd) { checked(fsync(descriptors.host(fd, EINVAL))); }

void fd_close(Descriptors& descriptors, Fd fd) { descriptors.remove(fd); }

void fd_renumber(Descriptors& descriptors, Fd from, Fd to) {
  Descriptor& replaced = descriptors[to];
  if (from != to) replaced = descriptors.remove(from);
}

}  // namespace wasmscope::wasi
