// Runs the SQL on standard input against an empty in-memory database.
#include <stdio.h>
#include <string.h>

#include "sqlite3.h"
#include "table.h"

static int line_at(const char* script, const char* position) {
  int line = 1;
  for (; script < position; script++) line += *script == '\n';
  return line;
}

static int report_error(sqlite3* db, const char* script, const char* position) {
  fflush(stdout);
  fprintf(stderr, "Error near line %d: %s\n", line_at(script, position), sqlite3_errmsg(db));
  return 1;
}

static int run_script(sqlite3* db, const char* script) {
  for (const char *start = script, *end; *start; start = end) {
    sqlite3_stmt* statement;
    if (sqlite3_prepare_v2(db, start, -1, &statement, &end) != SQLITE_OK) {
      const int offset = sqlite3_error_offset(db);
      return report_error(db, script, start + (offset >= 0 ? offset : strspn(start, " \t\r\n")));
    }
    if (!statement) continue;  // only space or a comment was left
    if (print_table(statement) != SQLITE_DONE) return report_error(db, script, end);
    sqlite3_finalize(statement);
  }
  return 0;
}

int main(void) {
  char* script = NULL;
  size_t capacity = 0;
  if (getdelim(&script, &capacity, '\0', stdin) < 0) return ferror(stdin);

  sqlite3* db;
  if (sqlite3_open(":memory:", &db) != SQLITE_OK) return report_error(db, script, script);
  return run_script(db, script);
}
