#include "runtime/wasi/steady_streams.hpp"

#include <poll.h>
#include <unistd.h>

#include "runtime/wasi/failure.hpp"

namespace wasmscope::wasi {
namespace {

/// Whoever started the process may have left a stream non-blocking.
void wait_until_ready(int fd, short events) {
  pollfd stream{.fd = fd, .events = events};
  checked(poll(&stream, 1, -1));
}

}  // namespace

std::size_t read_fully(int fd, std::span<std::uint8_t> room) {
  std::size_t done = 0;
  while (done < room.size()) {
    wait_until_ready(fd, POLLIN);
    const std::size_t size = checked(read(fd, &room[done], room.size() - done));
    if (size == 0) break;
    done += size;
  }
  return done;
}

void write_fully(int fd, std::span<const std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t size = write(fd, bytes.data(), bytes.size());
    if (size < 0 && errno == EAGAIN) {
      wait_until_ready(fd, POLLOUT);
    } else {
      bytes = bytes.subspan(checked(size));
    }
  }
}

}  // namespace wasmscope::wasi
