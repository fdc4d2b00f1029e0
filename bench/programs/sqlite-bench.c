// SQLite fills a table, indexes it, and runs a grouping and a join. run() returns -1909071562 as an i32.
#include "sqlite3.h"

int sqlite3_os_init(void) {
  static sqlite3_vfs none = {.iVersion = 1, .mxPathname = 512, .zName = "none"};
  return sqlite3_vfs_register(&none, 1);
}

int sqlite3_os_end(void) { return 0; }

static int hash_row(void* state, int columns, char** values, char** names) {
  unsigned* hash = state;
  for (int i = 0; i < columns; i++)
    for (char* c = values[i]; c && *c; c++) *hash = *hash * 31 + *c;
  return 0;
}

__attribute__((export_name("run"))) unsigned run(void) {
  sqlite3* db;
  unsigned hash = 0;
  sqlite3_open(":memory:", &db);
  int status = sqlite3_exec(db,
                            "create table t(a integer primary key,b,c);"
                            "with recursive n(i) as (select 1 union all select i+1 from n where i<60000) "
                            "insert into t select i,(i*7919)%10007,printf('row %d',i*31%977) from n;"
                            "create index x on t(b);"
                            "select c,count(*),sum(b) from t group by c order by 3 desc;"
                            "select count(*) from t a join t b on a.b=b.b where a.c like '%77%';",
                            hash_row, &hash, 0);
  sqlite3_close(db);
  return status ? status : hash;
}
