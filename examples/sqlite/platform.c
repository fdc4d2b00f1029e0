// What SQLite needs from an operating system when its databases are in memory: the time and random bytes.
#include <time.h>
#include <unistd.h>

#include "sqlite3.h"

static int refuse_file(sqlite3_vfs* vfs, const char* name, sqlite3_file* file, int flags, int* out_flags) {
  file->pMethods = NULL;
  return SQLITE_CANTOPEN;
}

static int refuse_path(sqlite3_vfs* vfs, const char* name, int size, char* out) { return SQLITE_CANTOPEN; }

static int random_bytes(sqlite3_vfs* vfs, int size, char* out) { return getentropy(out, size) == 0 ? size : 0; }

static int julian_time_ms(sqlite3_vfs* vfs, sqlite3_int64* out) {
  const sqlite3_int64 unix_epoch = 210866760000000;
  struct timespec now;
  if (clock_gettime(CLOCK_REALTIME, &now) != 0) return SQLITE_ERROR;
  *out = unix_epoch + now.tv_sec * 1000 + now.tv_nsec / 1000000;
  return SQLITE_OK;
}

int sqlite3_os_init(void) {
  static sqlite3_vfs vfs = {
      .iVersion = 2,
      .szOsFile = sizeof(sqlite3_file),
      .mxPathname = 512,
      .zName = "memory-only",
      .xOpen = refuse_file,
      .xFullPathname = refuse_path,
      .xRandomness = random_bytes,
      .xCurrentTimeInt64 = julian_time_ms,
  };
  return sqlite3_vfs_register(&vfs, 1);
}

int sqlite3_os_end(void) { return SQLITE_OK; }
