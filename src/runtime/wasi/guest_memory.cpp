#include "runtime/wasi/guest_memory.hpp"

#include <algorithm>
#include <limits>

#include "runtime/wasi/abi.hpp"
#include "runtime/wasi/failure.hpp"

namespace wasmscope::wasi {

Bytes GuestMemory::bytes(std::uint32_t address, std::uint64_t size) const {
  if (address + size > bytes_.size()) fail(EFAULT);
  return bytes_.subspan(address, size);
}

Buffers GuestMemory::buffers(std::uint32_t address, std::uint32_t count) const {
  constexpr std::size_t max_parts = 1024;
  constexpr std::size_t max_size = std::numeric_limits<std::int32_t>::max();

  const auto vectors = pointer<IoVector>(address, count);
  Buffers buffers;
  for (std::uint32_t i = 0; i < count && buffers.parts.size() < max_parts; i++) {
    const IoVector vector = vectors[i].load();
    if (vector.size == 0) continue;
    const Bytes part = bytes(vector.address, vector.size);
    const std::size_t size = std::min(part.size(), max_size - buffers.size);
    buffers.parts.push_back({part.data(), size});
    buffers.size += size;
  }
  return buffers;
}

std::size_t fill(Bytes& room, const void* source, std::size_t size) {
  size = std::min(size, room.size());
  std::copy_n(static_cast<const std::uint8_t*>(source), size, room.data());
  room = room.subspan(size);
  return size;
}

}  // namespace wasmscope::wasi
