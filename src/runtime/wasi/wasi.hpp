#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/wasm/host.hpp"

namespace wasmscope::wasi {

inline constexpr std::string_view module_name = "wasi_snapshot_preview1";

/// A folder that the guest may reach. Under Emscripten, `host_path` is in its in-memory file system.
struct Preopen {
  std::string host_path;
  std::string guest_path;
};

using OutputSink = std::function<void(std::span<const std::uint8_t>)>;

struct Options {
  std::vector<std::string> args;  // the program's name first
  std::vector<std::string> env;   // NAME=value
  std::vector<Preopen> preopens;
  /// Each of these that is unset leaves the guest the process's own stream.
  std::optional<std::vector<std::uint8_t>> stdin_bytes;
  OutputSink on_stdout;
  OutputSink on_stderr;
  /// Called before a read of the process's own input, so that the embedder can do other work until that is ready.
  std::function<void()> await_stdin;
  /// Hides from the guest whatever differs from run to run: clocks, random numbers, file times and the like.
  bool deterministic = false;
};

struct Context;

/// WASI preview 1 for one guest. A call that blocks returns EINTR to the guest when a signal interrupts it.
class Wasi {
 public:
  /// Throws Error if a preopened folder cannot be opened.
  explicit Wasi(Options options);
  Wasi(Wasi&&) noexcept;
  ~Wasi();

  /// The import of that name, which must not outlive this object.
  std::optional<wasm::HostFunction> find(std::string_view name);

 private:
  std::unique_ptr<Context> context_;
};

}  // namespace wasmscope::wasi
