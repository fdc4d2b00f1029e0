#include <bit>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <format>
#include <ranges>

#include "helper/commands.hpp"
#include "helper/files.hpp"
#include "helper/hottest_table.hpp"
#include "helper/profile_files.hpp"
#include "helper/serve.hpp"
#include "helper/signals.hpp"
#include "helper/terminal.hpp"
#include "profiler/error.hpp"
#include "profiler/tracker.hpp"
#include "runtime/lua/script.hpp"
#include "runtime/program.hpp"

namespace wasmscope::helper {
namespace {

wasi::Preopen parse_dir(const std::string& dir) {
  const std::size_t separator = dir.find("::");
  wasi::Preopen preopen{.host_path = dir.substr(0, separator),
                        .guest_path = separator == std::string::npos ? dir : dir.substr(separator + 2)};
  if (preopen.host_path.empty() || preopen.guest_path.empty()) {
    throw Error("--dir needs HOST or HOST::GUEST, not '", dir, "'");
  }
  return preopen;
}

ProgramOptions program_options(const RunCommand& command) {
  ProgramOptions options{.name = std::filesystem::path(command.program).filename(), .invoke = command.invoke};
  options.wasi.args = {options.name};
  std::vector<std::string>& args =
      command.invoke.value_or("_start") != "_start" ? options.invoke_args : options.wasi.args;
  args.insert(args.end(), command.args.begin(), command.args.end());
  for (const std::string& dir : command.dirs) options.wasi.preopens.push_back(parse_dir(dir));
  for (const std::string& variable : command.env) {
    if (variable.empty() || variable[0] == '=') throw Error("--env needs NAME or NAME=VALUE, not '", variable, "'");
    if (variable.contains('=')) {
      options.wasi.env.push_back(variable);
    } else if (const char* const inherited = std::getenv(variable.c_str())) {
      options.wasi.env.push_back(variable + '=' + inherited);
    }
  }
  return options;
}

std::unique_ptr<Program> load_program(Recorder& recorder, const RunCommand& command) {
  constexpr std::size_t limit_mib = 1024;
  ProgramOptions options = program_options(command);
  const std::string bytes = read_file(command.program, limit_mib);
  if (command.symbols) {
    const std::string symbols = read_file(*command.symbols, limit_mib);
    options.symbols.emplace(symbols.begin(), symbols.end());
  }
  try {
    return std::make_unique<Program>(recorder, std::vector<std::uint8_t>(bytes.begin(), bytes.end()),
                                     std::move(options));
  } catch (const Error& error) {
    throw Error(command.program, ": ", error.what());
  }
}

std::unique_ptr<lua::Script> load_script(const RunCommand& command) {
  if (command.invoke || !command.dirs.empty() || !command.env.empty()) {
    throw Error("--invoke, --dir and --env are for WebAssembly: a Lua script has your files and environment");
  }
  // Lua reads it later, but a file that cannot be read is bad input, not the script's error.
  if (std::error_code ignored; !std::filesystem::is_fifo(command.program, ignored)) read_file(command.program, 1024);
  return std::make_unique<lua::Script>(command.program, command.args, !command.no_profile);
}

void run_to_end(lua::Script& script) {
  const CancelOnSignal cancel_on_signal([&script] { script.cancel(); });
  script.advance();
}

void run_to_end(Program& program) {
  const CancelOnSignal cancel_on_signal([&program] { program.cancel(); });
  for (Program::Progress progress = program.advance(); !progress.finished; progress = program.advance()) {
    if (progress.sleep_ms > 0) pause_for(progress.sleep_ms);
  }
}

std::string format_value(const Value& value) {
  const auto low = static_cast<std::uint32_t>(value.bits);
  switch (value.type) {
    case wasm::ValType::i32: return std::to_string(static_cast<std::int32_t>(low));
    case wasm::ValType::i64: return std::to_string(static_cast<std::int64_t>(value.bits));
    case wasm::ValType::f32: return std::format("{}", std::bit_cast<float>(low));
    case wasm::ValType::f64: return std::format("{}", std::bit_cast<double>(value.bits));
    case wasm::ValType::v128: return std::format("0x{:016x}{:016x}", value.high_bits, value.bits);
    default: return std::string(value.bits == 0 ? "null" : to_string(value.type));
  }
}

/// Comes before any outcome: a program may see its input end, and finish, before it sees that it was cancelled.
int report_signal(int signal) {
  if (signal != SIGPIPE) complain(signal == SIGINT ? "interrupted" : concat("stopped by signal ", signal));
  return exit_status::for_signal(signal);
}

/// These two tell how the program ended, and return the exit status for that.
int report_outcome(const lua::Script::Outcome& outcome) {
  const std::string message = outcome.error.empty() ? "" : "lua: " + outcome.error;
  for (const auto line : std::views::split(message, '\n')) {
    const std::string_view text(line);
    say(text.starts_with('\t') ? concat("    ", text.substr(1)) : std::string(text));
  }
  return outcome.exit_code & 0xff;
}

int report_outcome(const Outcome& outcome) {
  if (outcome.trap) {
    complain("trap: " + outcome.trap->message);
    for (const std::string& function : outcome.trap->stack) say("    at " + function);
    return exit_status::trap;
  }
  try {
    for (const Value& result : outcome.results) print(format_value(result) + '\n');
  } catch (const Error& error) {
    complain(error.what());
    return exit_status::error;
  }
  return static_cast<int>(outcome.exit_code & 0xff);
}

/// Gives the profile to every output that was asked for. Returns 0, or the exit status for what went wrong.
int deliver_profile(Profile profile, const RunCommand& command) {
  for (const std::string& path : command.outputs) profile.artifacts.push_back({.name = "firefox", .path = path});
  const std::vector<std::string> saved = save_outputs(profile, command.outputs);
  int status = saved.size() == command.outputs.size() ? 0 : exit_status::error;
  print_aside((command.outputs.empty() ? hottest_table(profile) : "") + warning_lines(profile));

  // Ctrl-C or a closed pipe ends only the program. The other signals end us too.
  if (caught_signal() == SIGINT || caught_signal() == SIGPIPE) clear_signal();
  bool served = false;
  if (command.serve && caught_signal() == 0) {
    try {
      served = serve_profile(profile, saved.empty() ? std::nullopt : std::optional(saved[0]), command.serve_options);
      if (!served) status = exit_status::for_signal(caught_signal());
    } catch (const Error& error) {
      complain(error.what());
      status = exit_status::error;
    }
  }
  const bool was_wanted = command.serve || !command.outputs.empty();
  if (was_wanted && saved.empty() && !served) rescue_profile(profile);
  return status;
}

template <typename Runnable>
int run_and_deliver(Recorder& recorder, const std::unique_ptr<Runnable>& program, const RunCommand& command) {
  const auto report = [&] {
    return caught_signal() != 0 ? report_signal(caught_signal()) : report_outcome(program->outcome());
  };
  prepare_outputs(command.outputs);
  catch_signals();
  if (command.no_profile) {
    run_to_end(*program);
    return report();
  }

  recorder.start({.mode = command.mode,
                  .interval_ms = command.interval_ms,
                  .include = command.include,
                  .exclude = command.exclude,
                  .trace = command.trace});
  run_to_end(*program);
  Profile profile = recorder.stop();
  const int program_status = report();
  const int delivery_status = deliver_profile(std::move(profile), command);
  return program_status != 0 ? program_status : delivery_status;
}

}  // namespace

int execute(const RunCommand& command) {
  Recorder& recorder = hooked_recorder();
  if (command.program.ends_with(".lua")) return run_and_deliver(recorder, load_script(command), command);
  return run_and_deliver(recorder, load_program(recorder, command), command);
}

}  // namespace wasmscope::helper
