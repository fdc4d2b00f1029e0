// A small program whose functions have C++ names. With threads, it does its work on a second one.
#include <pthread.h>

#include <cstdio>

namespace demo {

unsigned collatz(unsigned n) {
  if (n == 1) return 0;
  // Used twice, the result keeps the recursion from becoming a loop, and so the function from being inlined.
  const unsigned steps = collatz(n % 2 == 0 ? n / 2 : 3 * n + 1);
  return steps > 1000 ? steps : steps + 1;
}

void* add_up(void* total) {
  for (unsigned n = 1; n <= 100; ++n) *static_cast<unsigned*>(total) += collatz(n);
  return nullptr;
}

}  // namespace demo

int main() {
  unsigned total = 0;
#ifdef __EMSCRIPTEN_PTHREADS__
  pthread_t thread{};
  pthread_create(&thread, nullptr, demo::add_up, &total);
  pthread_join(thread, nullptr);
#else
  demo::add_up(&total);
#endif
  std::printf("%u steps\n", total);
}
