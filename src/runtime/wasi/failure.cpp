#include "runtime/wasi/failure.hpp"

#include <algorithm>
#include <array>

namespace wasmscope::wasi {
namespace {

/// The host's number for each of WASI's, which is its index here.
// clang-format off
constexpr auto host_errnos = std::to_array<int>({
    0, E2BIG, EACCES, EADDRINUSE, EADDRNOTAVAIL, EAFNOSUPPORT, EAGAIN, EALREADY, EBADF, EBADMSG, EBUSY, ECANCELED,
    ECHILD, ECONNABORTED, ECONNREFUSED, ECONNRESET, EDEADLK, EDESTADDRREQ, EDOM, EDQUOT, EEXIST, EFAULT, EFBIG,
    EHOSTUNREACH, EIDRM, EILSEQ, EINPROGRESS, EINTR, EINVAL, EIO, EISCONN, EISDIR, ELOOP, EMFILE, EMLINK, EMSGSIZE,
    EMULTIHOP, ENAMETOOLONG, ENETDOWN, ENETRESET, ENETUNREACH, ENFILE, ENOBUFS, ENODEV, ENOENT, ENOEXEC, ENOLCK,
    ENOLINK, ENOMEM, ENOMSG, ENOPROTOOPT, ENOSPC, ENOSYS, ENOTCONN, ENOTDIR, ENOTEMPTY, ENOTRECOVERABLE, ENOTSOCK,
    ENOTSUP, ENOTTY, ENXIO, EOVERFLOW, EOWNERDEAD, EPERM, EPIPE, EPROTO, EPROTONOSUPPORT, EPROTOTYPE, ERANGE, EROFS,
    ESPIPE, ESRCH, ESTALE, ETIMEDOUT, ETXTBSY, EXDEV, not_capable,
});
// clang-format on
static_assert(host_errnos.size() == 77);

}  // namespace

std::uint16_t Failure::guest_errno() const {
  const std::size_t index = std::ranges::find(host_errnos, host_errno) - host_errnos.begin();
  return index < host_errnos.size() ? index : Failure{EIO}.guest_errno();
}

void fail(int host_errno) { throw Failure{host_errno}; }

}  // namespace wasmscope::wasi
