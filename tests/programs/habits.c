// What wasi-libc relies on in a file system, apart from symbolic links and times. It prints what each call gave.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void show(const char* call, long result) { printf("%s: %s\n", call, result < 0 ? strerror(errno) : "done"); }

#define SHOW(call) show(#call, call)

static void list(const char* path) {
  struct dirent** entries;
  const int count = scandir(path, &entries, NULL, alphasort);
  show(path, count);
  for (int i = 0; i < count; ++i) puts(entries[i]->d_name);
}

static void modes(void) {
  const int reader = open("/given/file", O_RDONLY), writer = open("/given/file", O_WRONLY);
  SHOW(write(reader, "x", 1));
  printf("%d\n", (fcntl(reader, F_GETFL) & O_ACCMODE) == O_RDONLY);
  SHOW(fcntl(writer, F_SETFL, O_APPEND));
  SHOW(write(writer, " and more", 9));
  SHOW(access("/given/file", R_OK | W_OK));
}

static void renames(void) {
  SHOW(rename("/given/", "/moved/"));
  SHOW(rename("/moved", "/made/inner/"));
  SHOW(rename("/made/", "/no/such/"));
  const int inner = open("/made/inner", O_RDONLY | O_DIRECTORY);
  SHOW(renameat(AT_FDCWD, "/made", inner, "circle"));
  printf("%d %d\n", rename("/made/inner/file", "/file/"), rename("/made/.", "/dot"));
}

int main(void) {
  SHOW(mkdir("/made/", 0777));
  list("/");
  list("/given");
  list("/made");
  char resolved[256];
  puts(realpath("/given/../given/file", resolved) ? resolved : strerror(errno));
  SHOW(readlink("/absent", resolved, sizeof resolved));
  modes();
  renames();
  list("/made/inner");
}
