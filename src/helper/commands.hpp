#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profiler/profile.hpp"

namespace wasmscope::helper {

namespace exit_status {
inline constexpr int error = 2;  // bad input, or an output that couldn't be written
inline constexpr int trap = 134;
inline constexpr int for_signal(int signal) { return 128 + signal; }
}  // namespace exit_status

struct ServeOptions {
  bool no_open = false;
  bool keep = false;
};

struct RunCommand {
  std::string program;
  std::vector<std::string> args;
  std::optional<std::string> invoke;
  std::optional<std::string> symbols;
  std::vector<std::string> dirs;  // HOST or HOST::GUEST
  std::vector<std::string> env;   // NAME=VALUE or NAME
  bool no_profile = false;
  Mode mode = Mode::exact;
  double interval_ms = 1;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::vector<std::string> trace;
  std::vector<std::string> outputs;
  bool serve = false;
  ServeOptions serve_options;
};

struct ReportCommand {
  std::string profile;
  bool json = false;
  std::vector<std::string> outputs;
};

struct ServeCommand {
  std::optional<std::string> profile;
  ServeOptions options;
};

/// Print this and succeed, as --help does.
struct PrintCommand {
  std::string text;
};

/// Each returns the exit status, or throws Error for bad input.
int execute(const RunCommand& command);
int execute(const ReportCommand& command);
int execute(const ServeCommand& command);
int execute(const PrintCommand& command);

}  // namespace wasmscope::helper
