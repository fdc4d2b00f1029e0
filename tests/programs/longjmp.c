// Jumps out of recursion, past an inner setjmp, and out of a library's callback.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf outer, inner;

__attribute__((noinline)) static int dive(int depth, jmp_buf target, int value) {
  if (depth < 0) return 0;
  if (depth == 0) longjmp(target, value);
  volatile int keeps_the_frame = depth;
  return dive(depth - 1, target, value) + keeps_the_frame;
}

__attribute__((noinline)) static void jump_to_both(void) {
  const int value = setjmp(inner);
  printf("inner got %d\n", value);
  dive(3, value == 0 ? inner : outer, value == 0 ? 0 : 42);
}

static int compare_or_give_up(const void* a, const void* b) {
  if (*(const int*)a == 9) longjmp(outer, 9);
  return *(const int*)a - *(const int*)b;
}

int main(void) {
  if (setjmp(outer) == 0) jump_to_both();
  puts("back in main");

  int numbers[] = {5, 3, 9, 1, 7};
  if (setjmp(outer) == 0)
    qsort(numbers, 5, sizeof *numbers, compare_or_give_up);
  else
    puts("the sort was abandoned");

  volatile int jumps = 0;
  setjmp(outer);
  if (jumps < 1000) dive(++jumps % 50, outer, 1);
  printf("%d jumps\n", jumps);
}
