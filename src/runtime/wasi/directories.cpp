// Opening, listing, creating, renaming and removing the entries of directories.
#include <algorithm>

#include "base/ordering.hpp"
#include "runtime/wasi/calls.hpp"
#include "runtime/wasi/failure.hpp"
#include "runtime/wasi/resolve.hpp"

namespace wasmscope::wasi {
namespace {

/// "." and "..", then the rest by name, so that a guest executes the same instructions on every file system.
std::vector<DirectoryEntry> list_directory(Context& context, Fd fd) {
  std::vector<DirectoryEntry> entries = context.descriptors.directory(fd, rights::list)->list();
  sort_by(entries, [](const DirectoryEntry& entry) {
    return std::pair(entry.name != "." && entry.name != "..", std::string_view(entry.name));
  });
  if (context.fixed) {
    const std::uint64_t device = context.descriptors.get(fd).file->status().device;
    for (DirectoryEntry& entry : entries) entry.inode = context.fixed->inode_of(device, entry.inode);
  }
  return entries;
}

/// The file at `location` has just been made, perhaps with the host's number of one that is gone.
void note_created(Context& context, const Location& location) {
  if (!context.fixed) return;
  if (const auto status = location.status()) context.fixed->forget(status->device, status->inode);
}

Location entry_at(Descriptors& descriptors, Fd fd, Rights needed, std::string_view path) {
  return resolve(descriptors.directory(fd, needed), path, LastLink::keep);
}

/// Where a link is to be made, which a path that ends in a slash cannot name.
Location new_link_at(Descriptors& descriptors, Fd fd, Rights needed, std::string_view path) {
  Location location = entry_at(descriptors, fd, needed, path);
  if (location.wants_directory) fail(location.status() ? EEXIST : ENOENT);
  return location;
}

}  // namespace

void path_open(Context& context, Fd fd, Flags lookup, std::string_view path, Flags open_flags, Rights rights,
               Rights /*inherited*/, Flags fd_flags, Pointer<Fd> opened) {
  const bool creates = open_flags & open_flag::create;
  if ((creates && (open_flags & open_flag::directory)) || (fd_flags & ~fd_flag::all)) fail(EINVAL);

  const Rights needed =
      rights::open | (creates ? rights::create_file : 0) | (open_flags & open_flag::truncate ? rights::truncate : 0);
  const bool must_be_new = creates && (open_flags & open_flag::exclusive);
  const Location location =
      resolve(context.descriptors.directory(fd, needed), path, must_be_new ? LastLink::keep : last_link_for(lookup));
  if (creates && location.wants_directory) fail(EISDIR);

  const bool writes = rights & rights::write;
  const bool reads = (rights & rights::read) || !writes;
  const bool is_new = creates && context.fixed && !location.status();
  const Rights dropped = context.descriptors.get(fd).dropped_inherited;
  Descriptor descriptor{.file = location.directory->open(location.name, {reads, writes, open_flags, fd_flags}),
                        .is_readable = reads,
                        .is_writable = writes,
                        .flags = static_cast<std::uint16_t>(fd_flags),
                        .dropped = dropped,
                        .dropped_inherited = dropped};
  if (is_new) note_created(context, location);
  opened.store(context.descriptors.add(std::move(descriptor)));
}

void fd_readdir(Context& context, Fd fd, Bytes buffer, std::uint64_t cookie, Pointer<Size> used) {
  std::vector<DirectoryEntry>& listing = context.descriptors.get(fd, rights::list).listing;
  if (cookie == 0 || listing.empty()) listing = list_directory(context, fd);

  // The last entry may be cut short: a full buffer tells the guest that there is more.
  Bytes room = buffer;
  for (; cookie < listing.size() && room.size() > 0; cookie++) {
    const DirectoryEntry& entry = listing[cookie];
    const DirectoryEntryHeader header{.next_cookie = cookie + 1,
                                      .inode = entry.inode,
                                      .name_size = static_cast<Size>(entry.name.size()),
                                      .type = entry.type};
    room.put(&header, sizeof header);
    room.put(entry.name.data(), entry.name.size());
  }
  used.store(buffer.size() - room.size());
}

void path_create_directory(Context& context, Fd fd, std::string_view path) {
  const Location location = entry_at(context.descriptors, fd, rights::create_directory, path);
  location.directory->create_directory(location.name);
  note_created(context, location);
}

void path_remove_directory(Descriptors& descriptors, Fd fd, std::string_view path) {
  const Location location = entry_at(descriptors, fd, rights::remove_directory, path);
  if (location.name == ".") fail(EINVAL);
  location.directory->remove_directory(location.name);
}

void path_unlink_file(Descriptors& descriptors, Fd fd, std::string_view path) {
  const Location location = entry_at(descriptors, fd, rights::unlink, path);
  if (location.name == ".") fail(EISDIR);
  location.directory->unlink(location.name);
}

void path_rename(Descriptors& descriptors, Fd from_fd, std::string_view from_path, Fd to_fd, std::string_view to_path) {
  const Location from = entry_at(descriptors, from_fd, rights::rename_from, from_path);
  const Location to = entry_at(descriptors, to_fd, rights::rename_to, to_path);
  if (from.name == "." || to.name == ".") fail(EBUSY);
  if (to.wants_directory) {
    if (const auto status = from.status(); status && status->type != FileType::directory) fail(ENOTDIR);
  }
  from.directory->rename(from.name, *to.directory, to.name);
}

void path_link(Descriptors& descriptors, Fd from_fd, Flags lookup, std::string_view from_path, Fd to_fd,
               std::string_view to_path) {
  const Location from = resolve(descriptors.directory(from_fd, rights::link_from), from_path, last_link_for(lookup));
  const Location to = new_link_at(descriptors, to_fd, rights::link_to, to_path);
  from.directory->link(from.name, *to.directory, to.name);
}

void path_symlink(Context& context, std::string_view target, Fd fd, std::string_view path) {
  const Location location = new_link_at(context.descriptors, fd, rights::symlink, path);
  if (target.size() > max_path_size) fail(ENAMETOOLONG);
  // The guest could never follow it, but the user's other programs would.
  if (target.starts_with('/')) fail(not_capable);
  if (target.contains('\0')) fail(EINVAL);
  location.directory->create_symlink(location.name, std::string(target));
  note_created(context, location);
}

void path_readlink(Descriptors& descriptors, Fd fd, std::string_view path, Bytes buffer, Pointer<Size> used) {
  const Location location = resolve(descriptors.directory(fd, rights::read_link), path, LastLink::follow_before_slash);
  const std::string target = checked(location.directory->read_link(location.name));
  used.store(buffer.put(target.data(), target.size()));
}

}  // namespace wasmscope::wasi
