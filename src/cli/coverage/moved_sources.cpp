#include "cli/coverage/moved_sources.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/sources.hpp"
#include "cli/system.hpp"

namespace wasmscope::cli {
namespace {

std::optional<std::size_t> count_lines_in(const std::string& path) {
  try {
    return std::ranges::count(read_source(printable(path)), '\n') + 1;
  } catch (const Error&) {
    return std::nullopt;
  }
}

struct MovedSource {
  std::string source;
  std::string old_folder;
  std::string path;
};

std::optional<MovedSource> find_by_ending(const std::string& source, const std::string& whole, std::size_t last_line) {
  constexpr std::size_t longest_path = 4096;
  if (source.size() > longest_path) return std::nullopt;
  for (std::size_t slash = whole.find('/'); slash != std::string::npos; slash = whole.find('/', slash + 1)) {
    const std::string path = absolute_path(whole.substr(slash + 1));
    if (count_lines_in(path) >= last_line) return MovedSource{source, whole.substr(0, slash + 1), path};
  }
  return std::nullopt;
}

}  // namespace

std::map<std::string, std::string> locate_sources(const CoverageReport& report) {
  std::map<std::string, std::string> located;
  std::map<std::string, std::set<std::string>> claims;  // of sources, on each file
  std::vector<std::string> missing;
  std::vector<MovedSource> found;
  std::map<std::string, std::ptrdiff_t> found_in;
  for (const auto& [source, file] : report.files) {
    if (count_lines_in(source)) {
      located[source] = source;
      claims[absolute_path(source)].insert(source);
      continue;
    }
    const std::string& whole = missing.emplace_back(absolute_path(source));
    if (const auto moved = find_by_ending(source, whole, file.lines.rbegin()->first)) {
      claims[moved->path].insert(whole);
      ++found_in[moved->old_folder];
      found.push_back(*moved);
    }
  }
  std::ranges::sort(missing);
  for (const auto& [source, old_folder, path] : found) {
    const auto were_there = std::ranges::equal_range(missing, std::string_view(old_folder), {}, [&](const auto& other) {
      return std::string_view(other).substr(0, old_folder.size());
    });
    if (claims[path].size() == 1 && 2 * found_in[old_folder] >= std::ssize(were_there)) located[source] = path;
  }
  return located;
}

}  // namespace wasmscope::cli
