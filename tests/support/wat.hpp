#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace wasmscope::wasm {

struct AssembleOptions {
  bool validate = true;
  bool names = true;
  std::string_view flags;  // more of wat2wasm's, such as "--enable-threads"
};

/// Assembles WebAssembly text with wabt's wat2wasm, which prints its complaints to stderr.
inline std::vector<std::uint8_t> assemble(std::string_view wat, const AssembleOptions& options = {}) {
  std::string path = std::filesystem::temp_directory_path() / "wasmscope-wat-XXXXXX";
  close(mkstemp(path.data()));
  std::string command = "wat2wasm - --enable-exceptions --enable-tail-call --enable-extended-const ";
  if (options.names) command += "--debug-names ";
  if (!options.validate) command += "--no-check ";
  command += std::string(options.flags) + " -o '" + path + "'";

  FILE* input = popen(command.c_str(), "w");
  if (input == nullptr) throw std::runtime_error("could not start wat2wasm");
  fwrite(wat.data(), 1, wat.size(), input);
  const int status = pclose(input);
  std::ifstream output(path, std::ios::binary);
  std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(output), {});
  std::filesystem::remove(path);
  if (status != 0) throw std::runtime_error("wat2wasm failed on:\n" + std::string(wat));
  return bytes;
}

}  // namespace wasmscope::wasm
