#include "runtime/wasi/resolve.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <vector>

#include "runtime/wasi/failure.hpp"
#include "runtime/wasi/host_fs.hpp"

namespace wasmscope::wasi {
namespace {

constexpr std::size_t max_name_size = 255;
constexpr int max_links_followed = 40;

#ifdef __linux__
constexpr int search_only = O_PATH;  // passing through a directory needs no permission to list it
#else
constexpr int search_only = O_RDONLY;
#endif

class PathWalk {
 public:
  PathWalk(int base, std::string_view path) {
    directories_.push_back(HostFd::borrow(base));
    continue_with(std::string(path));
  }

  Location finish(LastLink last_link) && {
    while (!rest_.empty()) {
      const std::size_t slash = rest_.find('/');
      const bool has_slash = slash != std::string::npos;
      std::string name = rest_.substr(0, slash);
      const std::size_t next = rest_.find_first_not_of('/', name.size());
      rest_.erase(0, next);

      if (name == ".") continue;
      if (name == "..") {
        if (directories_.size() == 1) fail(not_capable);
        directories_.pop_back();
        continue;
      }
      if (name.size() > max_name_size) fail(ENAMETOOLONG);
      host_fs::require_storable(name);
      if (!rest_.empty()) {
        enter(name);
        continue;
      }
      const bool follows = last_link == LastLink::follow || (last_link == LastLink::follow_before_slash && has_slash);
      if (follows && expand_link(name, has_slash)) continue;
      return {std::move(directories_.back()), std::move(name), has_slash};
    }
    return {std::move(directories_.back()), ".", true};
  }

 private:
  void continue_with(std::string path) {
    if (path.empty()) fail(ENOENT);
    if (path.size() > max_path_size) fail(ENAMETOOLONG);
    if (path.starts_with('/')) fail(not_capable);
    rest_ = std::move(path);
  }

  void enter(const std::string& name) {
    const int fd = openat(directories_.back().get(), name.c_str(), search_only | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    const int error = errno;
    if (fd >= 0) {
      directories_.push_back(HostFd::own(fd));
    } else if (!expand_link(name, true)) {
      fail(error);
    }
  }

  /// If `name` is a link, puts its target in front of the rest of the path.
  bool expand_link(const std::string& name, bool has_slash) {
    const auto target = read_link(directories_.back().get(), name);
    if (!target) return false;
    if (++links_followed_ > max_links_followed) fail(ELOOP);
    continue_with(has_slash ? *target + '/' + rest_ : *target);
    return true;
  }

  std::vector<HostFd> directories_;  // from the base down; ".." goes back along these
  std::string rest_;
  int links_followed_ = 0;
};

}  // namespace

std::optional<struct stat> Location::status() const {
  struct stat status{};
  if (fstatat(directory.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) < 0) return std::nullopt;
  return status;
}

Location resolve(int base, std::string_view path, LastLink last_link) {
  Location location = PathWalk(base, path).finish(last_link);
  // The slash is not passed on, since it would make the host follow a link.
  if (location.wants_directory) {
    if (const auto status = location.status(); status && !S_ISDIR(status->st_mode)) fail(ENOTDIR);
  }
  return location;
}

std::optional<std::string> read_link(int directory, const std::string& name) {
  std::array<char, max_path_size + 1> target;
  const ssize_t size = readlinkat(directory, name.c_str(), target.data(), max_path_size);
  if (size < 0) return std::nullopt;
  return std::string(target.data(), size);
}

}  // namespace wasmscope::wasi
