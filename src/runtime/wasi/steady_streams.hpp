#pragma once

// The process's streams as a deterministic guest has them: how the bytes are split into calls is up to the guest alone.
// Each throws Failure. Only a signal, an error or the end of the input cuts one short.

#include <cstddef>
#include <cstdint>
#include <span>

namespace wasmscope::wasi {

std::size_t read_fully(int fd, std::span<std::uint8_t> room);
void write_fully(int fd, std::span<const std::uint8_t> bytes);

}  // namespace wasmscope::wasi
