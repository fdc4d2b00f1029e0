#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/wasi/abi.hpp"
#include "runtime/wasi/wasi.hpp"

namespace wasmscope::wasi {

/// A descriptor of the host's, closed with this object unless it is borrowed.
class HostFd {
 public:
  HostFd() = default;
  static HostFd own(int fd) { return {fd, true}; }
  static HostFd borrow(int fd) { return {fd, false}; }

  HostFd(HostFd&& other) noexcept : fd_(other.fd_), is_owned_(std::exchange(other.is_owned_, false)) {}
  HostFd& operator=(HostFd&& other) noexcept;
  ~HostFd();

  int get() const { return fd_; }
  bool is_owned() const { return is_owned_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  HostFd(int fd, bool is_owned) : fd_(fd), is_owned_(is_owned) {}

  int fd_ = -1;
  bool is_owned_ = false;
};

struct DirectoryEntry {
  std::string name;
  std::uint64_t inode = 0;
  FileType type = FileType::unknown;
};

/// What a guest's descriptor stands for: a host descriptor or, with none, a stream that the embedder supplies.
struct Descriptor {
  HostFd host;
  FileType type = FileType::unknown;
  bool is_readable = false;
  bool is_writable = false;
  std::uint16_t flags = 0;

  std::optional<std::string> preopen_name;
  std::vector<DirectoryEntry> listing;  // as it was when the guest last read from the start; a cookie is an index

  std::vector<std::uint8_t> input;
  std::size_t input_position = 0;
  bool reads_process_input = false;  // in place of `input`, with read_fully
  std::function<void()> await_input;
  OutputSink output;
};

FileType file_type(mode_t mode);

/// The guest's descriptors. A method that takes one fails with EBADF if it is not open.
class Descriptors {
 public:
  /// Takes the standard streams and the preopens from `options`. Throws Error if a folder cannot be opened.
  explicit Descriptors(Options& options);

  /// The reference holds until the next add().
  Descriptor& operator[](Fd fd);
  /// The host's descriptor; fails with `otherwise` for a stream of the embedder's.
  int host(Fd fd, int otherwise);
  /// The host's descriptor, ready for an *at call; fails with ENOTDIR for anything but a directory.
  int directory(Fd fd);

  /// Uses the lowest free number.
  Fd add(Descriptor descriptor);
  Descriptor remove(Fd fd);

 private:
  std::vector<std::optional<Descriptor>> table_;
};

}  // namespace wasmscope::wasi
