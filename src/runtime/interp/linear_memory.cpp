#include "runtime/interp/linear_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "profiler/error.hpp"

namespace wasmscope::interp {

LinearMemory::LinearMemory(wasm::Limits limits) : declared_max_(limits.max) {
  if (!grow(limits.min)) {
    throw Error("cannot allocate the module's initial memory of ", limits.min * page_size >> 20, " MiB");
  }
}

bool LinearMemory::grow(std::uint32_t pages) {
  const std::uint32_t limit = std::min(declared_max_.value_or(max_pages), max_pages);
  if (pages > limit - pages_ || !commit(pages_ + pages)) return false;
  pages_ += pages;
  return true;
}

#ifdef __EMSCRIPTEN__

// The guest's memory is a block of our own heap, with room to spare so that growing page by page takes linear time.
bool LinearMemory::commit(std::uint32_t pages) {
  if (pages > reserved_pages_ || data_ == nullptr) {
    const std::uint32_t roomy = std::clamp(reserved_pages_ + reserved_pages_ / 2 + 1, pages, max_pages);
    for (const std::uint32_t reserve : {roomy, pages}) {
      if (void* moved = std::realloc(data_, reserve * page_size)) {
        data_ = static_cast<std::uint8_t*>(moved);
        reserved_pages_ = reserve;
        break;
      }
    }
    if (pages > reserved_pages_) return false;
  }
  std::memset(data_ + pages_ * page_size, 0, (pages - pages_) * page_size);
  return true;
}

LinearMemory::~LinearMemory() { std::free(data_); }

#else

// Address space for the largest size is reserved once; a page costs memory only when the guest touches it.
bool LinearMemory::commit(std::uint32_t pages) {
  if (data_ == nullptr) {
    reserved_pages_ = std::clamp(declared_max_.value_or(max_pages), 1U, max_pages);
    void* reserved =
        mmap(nullptr, reserved_pages_ * page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reserved == MAP_FAILED) return false;
    data_ = static_cast<std::uint8_t*>(reserved);
  }
  return mprotect(data_ + pages_ * page_size, (pages - pages_) * page_size, PROT_READ | PROT_WRITE) == 0;
}

LinearMemory::~LinearMemory() { munmap(data_, reserved_pages_ * page_size); }

#endif

}  // namespace wasmscope::interp
