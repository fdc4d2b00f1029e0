// Needs no library, so that tests can build it in a moment with any flags. It has what makes DWARF hard to read:
// members defined apart from their declarations, templates, inlined code at the start of a function, and dead code.
#include "lines.h"

namespace shapes {

struct Square {
  unsigned area() const;
  unsigned side;
};

__attribute__((noinline)) unsigned Square::area() const { return scramble(side) * side; }

template <typename... Shapes>
__attribute__((noinline)) unsigned total_area(const Shapes&... all) {
  return (all.area() + ...);
}

unsigned never_called(unsigned side) { return Square{side}.area() + 1; }

}  // namespace shapes

extern "C" __attribute__((export_name("run"))) unsigned run(unsigned count) {
  unsigned sum = 0;
  for (unsigned side = 0; side < count; ++side) {
    sum += shapes::total_area(shapes::Square{side}, shapes::Square{sum});
  }
  return sum;
}
