// Allocates through C's and C++'s allocators. `leaky` loses 100 blocks of 1,000 bytes, `half_tidy` 100 of 24, and the
// others nothing.
#include <cstdlib>
#include <new>

namespace {

/// Keeps the compiler from removing an allocation.
template <typename T>
T* used(T* block) {
  T* volatile kept = block;
  return kept;
}

}  // namespace

extern "C" {

[[gnu::noinline]] void leaky() { used(std::malloc(1000)); }

[[gnu::noinline]] void tidy() {
  void* block = used(std::calloc(10, 30));
  std::free(used(std::realloc(block, 2'000'000)));
  std::free(used(std::aligned_alloc(64, 128)));
}

[[gnu::noinline]] void half_tidy() {
  delete[] used(new char[500]);
  used(new (std::nothrow) char[24]);
}
}

int main() {
  for (int round = 0; round < 100; ++round) {
    leaky();
    half_tidy();
    tidy();
  }
}
