// Throws and catches in the ways that C++ compilers lower differently, and prints what happened in order.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Announcer {
  int id;
  ~Announcer() { std::printf("~%d with %d in flight\n", id, std::uncaught_exceptions()); }
};

struct ParseError : std::runtime_error {
  explicit ParseError(double where) : std::runtime_error("parse error"), where(where) {}
  double where;
};

// Not known to the compiler, which would otherwise see that `descend` never returns.
volatile bool is_armed = true;

[[gnu::noinline]] void throw_kind(int kind) {
  if (!is_armed) return;
  switch (kind) {
    case 0: throw 1234567890123LL;
    case 1: throw ParseError(2.5);
    case 2: std::printf("%d\n", std::vector<int>(2).at(2)); break;
    case 3: std::printf("%d\n", std::stoi("not a number")); break;
    default: throw 'c';
  }
}

[[gnu::noinline]] void descend(int depth, int kind) {
  const Announcer announcer{depth};
  if (depth == 0) return throw_kind(kind);
  descend(depth - 1, kind);
}

void catch_by_type() {
  for (int kind = 0; kind < 5; kind++) {
    try {
      descend(2, kind);
    } catch (long long number) {
      std::printf("number %lld\n", number);
    } catch (const ParseError& error) {
      std::printf("%s at %g\n", error.what(), error.where);
    } catch (const std::logic_error& error) {
      std::printf("logic error: %s\n", error.what());
    } catch (...) {
      std::puts("something else");
    }
  }
}

void rethrow_and_nest() {
  std::exception_ptr kept;
  try {
    try {
      try {
        descend(0, 1);
      } catch (...) {
        const Announcer announcer{10};
        throw;
      }
    } catch (const ParseError&) {
      std::throw_with_nested(std::overflow_error("outer"));
    }
  } catch (...) {
    kept = std::current_exception();
  }
  try {
    std::rethrow_exception(kept);
  } catch (const std::exception& outer) {
    try {
      std::rethrow_if_nested(outer);
    } catch (const ParseError& inner) {
      std::printf("%s holds %s\n", outer.what(), inner.what());
    }
  }
}

struct CatchesWhileUnwinding {
  ~CatchesWhileUnwinding() {
    try {
      descend(0, 4);
    } catch (char letter) {
      std::printf("a destructor caught %c\n", letter);
    }
  }
};

void throw_through_a_callback() {
  std::vector<int> numbers = {5, 3, 9, 1, 7};
  const std::function<bool(int, int)> less = [](int a, int b) {
    if (a == 9) throw_kind(1);
    return a < b;
  };
  try {
    const CatchesWhileUnwinding cleanup;
    std::ranges::sort(numbers, less);
  } catch (const ParseError&) {
    std::puts("the sort was abandoned");
  }
}

void throw_often() {
  long long sum = 0;
  for (int i = 0; i < 2000; i++) {
    try {
      throw_kind(0);
    } catch (long long number) {
      sum += number % (i + 1);
    }
  }
  std::printf("sum %lld\n", sum);
}

}  // namespace

int main() {
  catch_by_type();
  rethrow_and_nest();
  throw_through_a_callback();
  throw_often();
  return 3;
}
