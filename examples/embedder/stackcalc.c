// A tiny stack language. Each argument defines a word, as in `square: dup *`, and the last one is run.
//
//   42 dup drop + * .    push, copy, drop, add, multiply, print
//   times WORD           pops n, and calls the word n times
//   try WORD    fail     calls the word; `fail` goes straight back to the latest `try`
//   alloc    free        pops n, and allocates n bytes; frees the latest block
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wasmscope/hooks.h"

enum { max_words = 64, max_tokens = 64, max_depth = 1000, stack_size = 256 };

typedef struct {
  const char* name;
  const char* tokens[max_tokens + 1];
  wasmscope_function function;
} Word;

static Word words[max_words];
static int word_count;
static unsigned stack[stack_size];
static unsigned char top;  // wraps around
static jmp_buf* handler;
static void* latest_block;

static _Noreturn void die(const char* problem, const char* subject) {
  fprintf(stderr, "stackcalc: %s%s\n", problem, subject ? subject : "");
  exit(1);
}

static void define(char* text, int line) {
  if (word_count == max_words) die("too many words", NULL);
  Word* word = &words[word_count++];
  word->name = strtok(text, ": ");
  if (!word->name) die("a word needs a name", NULL);
  for (int i = 0; i < max_tokens; i++) word->tokens[i] = strtok(NULL, " ");
  word->function = wasmscope_register(word->name, "arguments", line, WASMSCOPE_SCRIPT);
}

static const Word* find(const char* name) {
  for (int i = 0; name && i < word_count; i++) {
    if (strcmp(words[i].name, name) == 0) return &words[i];
  }
  die("unknown word ", name);
}

static void run(const Word* word, int depth);

static void repeat(const Word* word, unsigned count, int depth) {
  for (; count > 0; count--) {
    run(word, depth);
    wasmscope_poll(1);
  }
}

static void attempt(const Word* word, wasmscope_token caller, int depth) {
  jmp_buf here;
  jmp_buf* outer = handler;
  handler = &here;
  if (setjmp(here) == 0) {
    run(word, depth);
  } else {
    wasmscope_resume(caller);
  }
  handler = outer;
}

static void run(const Word* word, int depth) {
  if (depth++ == max_depth) die("too deep in ", word->name);
  const wasmscope_token call = wasmscope_enter(word->function);
  for (const char* const* token = word->tokens; *token; token++) {
    if (**token >= '0' && **token <= '9') {
      stack[++top] = strtoul(*token, NULL, 10);
    } else if (strcmp(*token, "dup") == 0) {
      const unsigned value = stack[top];
      stack[++top] = value;
    } else if (strcmp(*token, "drop") == 0) {
      top--;
    } else if (strcmp(*token, "+") == 0 || strcmp(*token, "*") == 0) {
      const unsigned value = stack[top--];
      stack[top] = **token == '+' ? stack[top] + value : stack[top] * value;
    } else if (strcmp(*token, ".") == 0) {
      printf("%u\n", stack[top--]);
    } else if (strcmp(*token, "times") == 0) {
      repeat(find(*++token), stack[top--], depth);
    } else if (strcmp(*token, "try") == 0) {
      attempt(find(*++token), call, depth);
    } else if (strcmp(*token, "alloc") == 0) {
      latest_block = malloc(stack[top]);
      wasmscope_allocate(WASMSCOPE_MAIN_HEAP, latest_block, stack[top--]);
    } else if (strcmp(*token, "free") == 0) {
      wasmscope_free(WASMSCOPE_MAIN_HEAP, latest_block);
      free(latest_block);
      latest_block = NULL;
    } else if (strcmp(*token, "fail") == 0) {
      if (!handler) die("nothing catches the failure of ", word->name);
      longjmp(*handler, 1);
    } else {
      run(find(*token), depth);
    }
  }
  wasmscope_leave(call);
}

int main(int argc, char** argv) {
  word_count = 0;
  for (int i = 1; i < argc; i++) define(argv[i], i);
  if (word_count == 0) die("usage: stackcalc 'square: dup *' 'main: 7 square .'", NULL);

  // In a page, JavaScript starts and stops the profile instead.
  const char* output = getenv("STACKCALC_PROFILE");
  if (output) wasmscope_start(&(wasmscope_options){.memory = 1});
  run(&words[word_count - 1], 0);
  const char* problem = output ? wasmscope_stop(output) : NULL;
  if (problem) die(problem, NULL);
  return 0;
}
