#include "helper/profile_files.hpp"

#include <filesystem>

#include "formats/firefox.hpp"
#include "helper/files.hpp"
#include "helper/terminal.hpp"
#include "profiler/error.hpp"

namespace wasmscope::helper {

Profile load_profile(const std::string& path) {
  constexpr std::size_t limit_mib = 512;
  const std::string json = read_file(path, limit_mib);
  try {
    return formats::read_firefox(json);
  } catch (const Error& error) {
    throw Error(path, ": ", error.what());
  }
}

void prepare_outputs(std::span<const std::string> paths) {
  for (std::string_view path : paths) {
    const std::string_view plain = path.ends_with(".gz") ? path.substr(0, path.size() - 3) : path;
    if (plain.ends_with(".trace.json")) {
      throw Error("cannot write ", path, ": .trace.json names Chrome's trace format, which wasmscope doesn't write");
    }
    if (!plain.ends_with(".json")) throw Error("cannot write ", path, ": the name must end in .json or .json.gz");
  }
  for (const std::string& path : paths) prepare_output(path);
}

std::vector<std::string> save_outputs(const Profile& profile, std::span<const std::string> paths) {
  std::vector<std::string> saved;
  const std::string json = paths.empty() ? "" : formats::write_firefox(profile);
  for (const std::string& path : paths) {
    try {
      write_atomically(path, json, path.ends_with(".gz"));
      say("Saved the profile to " + path);
      saved.push_back(path);
    } catch (const std::runtime_error& error) {
      complain(error.what());
    }
  }
  return saved;
}

void rescue_profile(const Profile& profile) {
  const std::string path =
      std::filesystem::temp_directory_path() / ("wasmscope-" + random_name().substr(0, 8) + ".json");
  save_outputs(profile, {&path, 1});
}

}  // namespace wasmscope::helper
