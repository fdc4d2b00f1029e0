// Nothing but calls: 48 million of them.
__attribute__((noinline)) static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

__attribute__((export_name("run"))) int run(void) {
  volatile int n = 36;
  return fib(n);
}
