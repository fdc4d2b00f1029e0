// Inlined into lines.c, so that one function has lines in two files.

static inline __attribute__((always_inline)) unsigned scramble(unsigned value) {
  value ^= value >> 15;
  value *= 2246822519U;
  return value ^ (value >> 13);
}
