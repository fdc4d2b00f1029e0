// Built with DWARF. Nearly all of its work is in the loop of `checksum`, and in `scramble`, which is inlined there.
#include "lines.h"

#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) unsigned checksum(unsigned rounds) {
  unsigned sum = 1;
#pragma clang loop unroll(disable)
  for (unsigned round = 0; round < rounds; round++) {
    sum += scramble(sum + round);
  }
  return sum;
}

// The linker drops this, and leaves its lines in the table.
unsigned never_called(unsigned value) { return scramble(value) + 1; }

int main(int argc, char** argv) {
  const unsigned rounds = argc > 1 ? (unsigned)atoi(argv[1]) : 100000;
  printf("%u\n", checksum(rounds));
  return 0;
}
