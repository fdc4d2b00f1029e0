// Opening, listing, creating, renaming and removing the entries of directories.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "runtime/wasi/calls.hpp"
#include "runtime/wasi/failure.hpp"
#include "runtime/wasi/host_fs.hpp"
#include "runtime/wasi/resolve.hpp"

namespace wasmscope::wasi {
namespace {

int host_open_flags(const Descriptor& descriptor, Flags open_flags) {
  int flags = O_NOFOLLOW | O_CLOEXEC | O_NOCTTY;
  if (descriptor.is_writable) flags |= descriptor.is_readable ? O_RDWR : O_WRONLY;
  if (open_flags & open_flag::create) flags |= O_CREAT;
  if (open_flags & open_flag::directory) flags |= O_DIRECTORY;
  if (open_flags & open_flag::exclusive) flags |= O_EXCL;
  if (open_flags & open_flag::truncate) flags |= O_TRUNC;
  if (descriptor.flags & fd_flag::append) flags |= O_APPEND;
  if (descriptor.flags & fd_flag::nonblock) flags |= O_NONBLOCK;
  if (descriptor.flags & fd_flag::data_sync) flags |= O_DSYNC;
  if (descriptor.flags & (fd_flag::sync | fd_flag::read_sync)) flags |= O_SYNC;
  return flags;
}

FileType entry_type(int directory, const dirent& entry) {
  if (entry.d_type != DT_UNKNOWN) return file_type(DTTOIF(entry.d_type));
  const auto status = Location{HostFd::borrow(directory), entry.d_name}.status();
  return status ? file_type(status->st_mode) : FileType::unknown;
}

/// "." and "..", then the rest by name, so that a guest executes the same instructions on every file system.
std::vector<DirectoryEntry> list_directory(int directory) {
  const int fd = checked(openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(fdopendir(fd), closedir);
  if (!stream) {
    const int error = errno;
    close(fd);
    fail(error);
  }
  std::vector<DirectoryEntry> entries;
  errno = 0;
  while (const dirent* entry = readdir(stream.get())) {
    entries.push_back({entry->d_name, entry->d_ino, entry_type(directory, *entry)});
    errno = 0;
  }
  if (errno != 0) fail(errno);
  std::ranges::sort(entries, {}, [](const DirectoryEntry& entry) {
    return std::pair(entry.name != "." && entry.name != "..", std::string_view(entry.name));
  });
  return entries;
}

void renumber(FixedWorld& world, int directory, std::vector<DirectoryEntry>& listing) {
  struct stat status{};
  checked(fstat(directory, &status));
  for (DirectoryEntry& entry : listing) entry.inode = world.inode_of(status.st_dev, entry.inode);
}

/// The file at `location` has just been made, perhaps with the host's number of one that is gone.
void note_created(Context& context, const Location& location) {
  if (!context.fixed) return;
  if (const auto status = location.status()) context.fixed->forget(status->st_dev, status->st_ino);
}

Location entry_at(Descriptors& descriptors, Fd fd, std::string_view path) {
  return resolve(descriptors.directory(fd), path, LastLink::keep);
}

/// Where a link is to be made, which a path that ends in a slash cannot name.
Location new_link_at(Descriptors& descriptors, Fd fd, std::string_view path) {
  Location location = entry_at(descriptors, fd, path);
  if (location.wants_directory) fail(location.status() ? EEXIST : ENOENT);
  return location;
}

}  // namespace

void path_open(Context& context, Fd fd, Flags lookup, std::string_view path, Flags open_flags, Rights rights,
               Rights /*inherited*/, Flags fd_flags, Pointer<Fd> opened) {
  const bool creates = open_flags & open_flag::create;
  const bool wants_directory = open_flags & open_flag::directory;
  if ((creates && wants_directory) || (fd_flags & ~fd_flag::all)) fail(EINVAL);

  const bool must_be_new = creates && (open_flags & open_flag::exclusive);
  const Location location =
      resolve(context.descriptors.directory(fd), path, must_be_new ? LastLink::keep : last_link_for(lookup));
  if (creates && location.wants_directory) fail(EISDIR);

  // Guests ask for every right that they might pass on, so a directory's rights say nothing about writing.
  const bool writes = (rights & rights::write) && !wants_directory;
  Descriptor descriptor{.is_readable = (rights & rights::read) || !writes,
                        .is_writable = writes,
                        .flags = static_cast<std::uint16_t>(fd_flags)};
  const int flags = host_open_flags(descriptor, open_flags);
  const bool is_new = creates && context.fixed && !location.status();
  descriptor.host = HostFd::own(checked(openat(location.directory.get(), location.name.c_str(), flags, 0666)));
  if (is_new) note_created(context, location);
  struct stat status{};
  checked(fstat(descriptor.host.get(), &status));
  descriptor.type = file_type(status.st_mode);
  opened.store(context.descriptors.add(std::move(descriptor)));
}

void fd_readdir(Context& context, Fd fd, Bytes buffer, std::uint64_t cookie, Pointer<Size> used) {
  std::vector<DirectoryEntry>& listing = context.descriptors[fd].listing;
  if (cookie == 0 || listing.empty()) {
    const int directory = context.descriptors.directory(fd);
    listing = list_directory(directory);
    if (context.fixed) renumber(*context.fixed, directory, listing);
  }

  // The last entry may be cut short: a full buffer tells the guest that there is more.
  Bytes room = buffer;
  for (; cookie < listing.size() && !room.empty(); cookie++) {
    const DirectoryEntry& entry = listing[cookie];
    const DirectoryEntryHeader header{.next_cookie = cookie + 1,
                                      .inode = entry.inode,
                                      .name_size = static_cast<Size>(entry.name.size()),
                                      .type = entry.type};
    fill(room, &header, sizeof header);
    fill(room, entry.name.data(), entry.name.size());
  }
  used.store(buffer.size() - room.size());
}

void path_create_directory(Context& context, Fd fd, std::string_view path) {
  const Location location = entry_at(context.descriptors, fd, path);
  checked(mkdirat(location.directory.get(), location.name.c_str(), 0777));
  note_created(context, location);
}

void path_remove_directory(Descriptors& descriptors, Fd fd, std::string_view path) {
  const Location location = entry_at(descriptors, fd, path);
  if (location.name == ".") fail(EINVAL);
  checked(unlinkat(location.directory.get(), location.name.c_str(), AT_REMOVEDIR));
}

void path_unlink_file(Descriptors& descriptors, Fd fd, std::string_view path) {
  const Location location = entry_at(descriptors, fd, path);
  if (location.name == ".") fail(EISDIR);
  checked(unlinkat(location.directory.get(), location.name.c_str(), 0));
}

void path_rename(Descriptors& descriptors, Fd from_fd, std::string_view from_path, Fd to_fd, std::string_view to_path) {
  const Location from = entry_at(descriptors, from_fd, from_path);
  const Location to = entry_at(descriptors, to_fd, to_path);
  if (from.name == "." || to.name == ".") fail(EBUSY);
  if (to.wants_directory) {
    if (const auto status = from.status(); status && !S_ISDIR(status->st_mode)) fail(ENOTDIR);
  }
  host_fs::rename(from.directory.get(), from.name, to.directory.get(), to.name);
}

void path_link(Descriptors& descriptors, Fd from_fd, Flags lookup, std::string_view from_path, Fd to_fd,
               std::string_view to_path) {
  const Location from = resolve(descriptors.directory(from_fd), from_path, last_link_for(lookup));
  const Location to = new_link_at(descriptors, to_fd, to_path);
  checked(linkat(from.directory.get(), from.name.c_str(), to.directory.get(), to.name.c_str(), 0));
}

void path_symlink(Context& context, std::string_view target, Fd fd, std::string_view path) {
  const Location location = new_link_at(context.descriptors, fd, path);
  if (target.size() > max_path_size) fail(ENAMETOOLONG);
  // The guest could never follow it, but the user's other programs would.
  if (target.starts_with('/')) fail(not_capable);
  const std::string text(target);
  host_fs::require_storable(text);
  checked(symlinkat(text.c_str(), location.directory.get(), location.name.c_str()));
  note_created(context, location);
}

void path_readlink(Descriptors& descriptors, Fd fd, std::string_view path, Bytes buffer, Pointer<Size> used) {
  const Location location = resolve(descriptors.directory(fd), path, LastLink::follow_before_slash);
  const auto target = read_link(location.directory.get(), location.name);
  if (!target) fail(errno);
  used.store(fill(buffer, target->data(), target->size()));
}

}  // namespace wasmscope::wasi
