#pragma once

#include <sys/uio.h>

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace wasmscope::wasi {

using Bytes = std::span<std::uint8_t>;

/// A T in guest memory, known to be in bounds. It may be unaligned.
template <typename T>
class Pointer {
 public:
  explicit Pointer(std::uint8_t* place) : place_(place) {}

  T load() const {
    T value;
    std::memcpy(&value, place_, sizeof value);
    return value;
  }
  void store(const T& value) const { std::memcpy(place_, &value, sizeof value); }

  /// `index` must be below the count that the pointer was made with.
  Pointer operator[](std::size_t index) const { return Pointer(place_ + index * sizeof(T)); }

 private:
  std::uint8_t* place_;
};

/// The non-empty buffers of a vectored read or write, cut to what one host call takes.
struct Buffers {
  std::vector<iovec> parts;
  std::size_t size = 0;
};

/// The only way from a guest's address to its bytes. Each method fails with EFAULT for a range that is out of bounds.
class GuestMemory {
 public:
  explicit GuestMemory(Bytes bytes) : bytes_(bytes) {}

  Bytes bytes(std::uint32_t address, std::uint64_t size) const;
  Buffers buffers(std::uint32_t address, std::uint32_t count) const;

  template <typename T>
  Pointer<T> pointer(std::uint32_t address, std::uint32_t count = 1) const {
    return Pointer<T>(bytes(address, std::uint64_t{count} * sizeof(T)).data());
  }

 private:
  Bytes bytes_;
};

/// Copies as much of `source` as fits, and moves `room` past it. Returns how many bytes that was.
std::size_t fill(Bytes& room, const void* source, std::size_t size);

}  // namespace wasmscope::wasi
