// Runs scripts of the WebAssembly specification's test suite, which `convert` has turned into JSON.

#include <cstdio>
#include <fstream>
#include <span>
#include <string>

#include "script.hpp"

namespace wasmscope::spec {
namespace {

struct Tally {
  int passed = 0;
  int failed = 0;
  int text_format = 0;
};

void run_script(const std::filesystem::path& path, bool with_hooks, Tally& tally) {
  const std::string name = std::filesystem::path(path).replace_extension(".wast");
  const auto attempt = [&](const std::string& place, const auto& action) {
    try {
      action();
      return true;
    } catch (const std::exception& error) {
      ++tally.failed;
      std::printf("FAILED %s:%s: %s\n", name.c_str(), place.c_str(), error.what());
      return false;
    }
  };

  const nlohmann::json document = nlohmann::json::parse(std::ifstream(path));
  Script script(path.parent_path(), with_hooks);
  for (const nlohmann::json& command : document.at("commands")) {
    // The one exclusion: these assert that some text does not parse, and wasmscope reads no text.
    if (command.value("module_type", "") == "text") {
      ++tally.text_format;
    } else if (attempt(command.at("line").dump(), [&] { script.execute(command); })) {
      ++tally.passed;
    }
  }
  attempt("end", [&] { script.finish(); });
}

}  // namespace
}  // namespace wasmscope::spec

int main(int argc, char** argv) {
  const std::string_view hooks = argc > 2 ? argv[1] : "";
  if (hooks != "--hooks-on" && hooks != "--hooks-off") {
    std::fputs("usage: spec_runner --hooks-on|--hooks-off SCRIPT.json...\n", stderr);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // a crash must not swallow the failures before it
  wasmscope::spec::Tally tally;
  for (const char* path : std::span(argv + 2, argc - 2))
    wasmscope::spec::run_script(path, hooks == "--hooks-on", tally);
  std::printf("%d scripts: %d commands passed, %d failed; %d excluded as being about the text format\n", argc - 2,
              tally.passed, tally.failed, tally.text_format);
  return tally.failed == 0 ? 0 : 1;
}
