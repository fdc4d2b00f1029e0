#include "helper/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>

#include "profiler/error.hpp"

namespace wasmscope::helper {
namespace {

constexpr const char* main_footer = R"(Examples:
  wasmscope run app.wasm                  run it and print the hottest functions
  wasmscope run app.wasm --serve          run it and open the Firefox Profiler
  wasmscope run app.wasm -o profile.json  run it and save the profile
  wasmscope report profile.json           print a saved profile's hottest functions
  wasmscope serve                         open the page that profiles in the browser

'wasmscope COMMAND --help' lists a command's options.)";

constexpr const char* run_footer = R"(Examples:
  wasmscope run app.wasm --dir . -- input.txt --verbose
  wasmscope run lib.wasm --invoke add -- 2 -3
  wasmscope run script.lua -- input.txt
  wasmscope run app.wasm --exclude 'mem*' --trace parse -o out/profile.json.gz

Exit status: the program's own; 134 after a trap, 130 after Ctrl-C, 2 for bad input.)";

constexpr const char* report_footer = R"(Examples:
  wasmscope report profile.json --json
  wasmscope report profile.json -o profile.json.gz)";

constexpr const char* serve_footer = R"(Examples:
  wasmscope serve profile.json.gz
  wasmscope serve --no-open)";

/// An option that may be repeated, with one value each time.
CLI::Option* add_list(CLI::App& app, const std::string& name, const std::string& value_name,
                      std::vector<std::string>& values, const std::string& description) {
  return app.add_option(name, values, description)->allow_extra_args(false)->option_text(value_name);
}

CLI::Option* add_outputs(CLI::App& app, std::vector<std::string>& outputs) {
  return add_list(app, "-o,--output", "FILE", outputs, "Save the profile as .json or .json.gz (repeatable)");
}

std::vector<CLI::Option*> add_serve_options(CLI::App& app, ServeOptions& options) {
  return {app.add_flag("--no-open", options.no_open, "Print the address, but don't start a browser"),
          app.add_flag("--keep", options.keep, "Keep serving after the profile has been fetched")};
}

CLI::App* add_run(CLI::App& app, RunCommand& command) {
  CLI::App& run = *app.add_subcommand("run", "Run a WebAssembly program or a Lua script and profile it");
  run.usage("wasmscope run PROGRAM [OPTIONS] [-- ARGS]")->footer(run_footer);
  run.add_option("PROGRAM", command.program,
                 "A .lua script, or a .wasm file: a WASI program, or any module with --invoke")
      ->required()
      ->option_text(" ");
  run.add_option("--invoke", command.invoke, "Call this export with ARGS and print its results")->option_text("NAME");
  add_list(run, "--dir", "HOST[::GUEST]", command.dirs, "Let the program use this folder (repeatable)");
  add_list(run, "--env", "NAME[=VALUE]", command.env, "Set or pass on an environment variable (repeatable)");
  run.add_option("--symbols", command.symbols, "Name functions from an unstripped copy or Emscripten's symbol map")
      ->option_text("FILE");

  const auto set_mode = [&command](const std::string& name) {
    if (name != "exact" && name != "sample") throw Error("--mode must be exact or sample, not '", name, "'");
    command.mode = name == "exact" ? Mode::exact : Mode::sample;
  };
  const std::vector<CLI::Option*> profiling = {
      add_outputs(run, command.outputs),
      run.add_option_function<std::string>("--mode", set_mode, "Count calls and instructions (default), or only time")
          ->option_text("exact|sample"),
      run.add_option("--interval", command.interval_ms, "Time between samples (default 1)")
          ->check(CLI::Range(0.01, 1000.0))
          ->option_text("MS"),
      add_list(run, "--include", "GLOB", command.include, "Show only these functions (repeatable)"),
      add_list(run, "--exclude", "GLOB", command.exclude, "Charge these functions to their callers (repeatable)"),
      add_list(run, "--trace", "GLOB", command.trace, "Time every call of these functions (repeatable)"),
      run.add_flag("--serve", command.serve, "Open the profile in the Firefox Profiler")};
  for (CLI::Option* option : add_serve_options(run, command.serve_options)) option->needs("--serve")->option_text(" ");
  CLI::Option* no_profile = run.add_flag("--no-profile", command.no_profile, "Only run the program")->option_text(" ");
  for (CLI::Option* option : profiling) no_profile->excludes(option);
  profiling.back()->option_text(" ");
  return &run;
}

CLI::App* add_report(CLI::App& app, ReportCommand& command) {
  CLI::App& report = *app.add_subcommand("report", "Print or convert a saved profile");
  report.usage("wasmscope report PROFILE [OPTIONS]")->footer(report_footer);
  report.add_option("PROFILE", command.profile, "A saved profile, gzipped or not")->required()->option_text(" ");
  report.add_flag("--json", command.json, "Print every function's figures as JSON");
  add_outputs(report, command.outputs);
  return &report;
}

CLI::App* add_serve(CLI::App& app, ServeCommand& command) {
  CLI::App& serve = *app.add_subcommand("serve", "Open a saved profile in the Firefox Profiler, or serve the page");
  serve.usage("wasmscope serve [PROFILE] [OPTIONS]")->footer(serve_footer);
  serve.add_option("PROFILE", command.profile, "A saved profile; with none, the page is served")->option_text(" ");
  add_serve_options(serve, command.options);
  return &serve;
}

bool looks_like_option(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && !std::isdigit(static_cast<unsigned char>(word[1]));
}

/// Throws for the first word that no option took.
void refuse_extras(const CLI::App& app, const CLI::App& run) {
  const std::vector<std::string> extras = app.remaining(true);
  if (extras.empty()) return;
  const std::string& word = extras.front();
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  if (chosen.empty() && !looks_like_option(word)) {
    throw Error("unknown command '", word, "': the commands are run, report and serve");
  }
  throw Error(looks_like_option(word) ? "unknown option '" : "unexpected argument '", word,
              "': ", run.parsed() ? "the program's own arguments go after '--'; " : "", "see 'wasmscope ",
              chosen.empty() ? "" : chosen.front()->get_name() + " ", "--help'");
}

}  // namespace

Command parse_command_line(std::span<char* const> arguments) {
  CLI::App app("A profiler for programs that run on WebAssembly", "wasmscope");
  app.set_version_flag("--version", "wasmscope " WASMSCOPE_VERSION);
  app.allow_extras()->require_subcommand(0, 1);
  app.usage("wasmscope COMMAND [OPTIONS]")->footer(main_footer);
  app.get_formatter()->enable_footer_formatting(false);
  RunCommand run_command;
  ReportCommand report_command;
  ServeCommand serve_command;
  const CLI::App* run = add_run(app, run_command);
  const CLI::App* report = add_report(app, report_command);
  const CLI::App* serve = add_serve(app, serve_command);

  // The program's arguments bypass CLI11, which would split one like "[1,2]".
  std::vector<std::string> ours(arguments.begin(), arguments.end());
  const auto separator = std::ranges::find(ours, "--");
  if (separator != ours.end() && ours.front() == "run") {
    run_command.args.assign(separator + 1, ours.end());
    ours.erase(separator, ours.end());
  }
  std::ranges::reverse(ours);

  try {
    app.parse(ours);
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{app.help()};
  } catch (const CLI::CallForVersion& version) {
    return PrintCommand{concat(version.what(), "\n")};
  } catch (const CLI::ParseError& error) {
    throw Error(error.what());
  }
  refuse_extras(app, *run);
  if (run->parsed()) return run_command;
  if (report->parsed()) return report_command;
  if (serve->parsed()) return serve_command;
  throw Error("a command is needed: run, report or serve; see 'wasmscope --help'");
}

}  // namespace wasmscope::helper
