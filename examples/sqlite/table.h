#pragma once

#include "sqlite3.h"

/// Runs a statement and prints its rows, if it has any, in aligned columns. Returns SQLite's last status.
int print_table(sqlite3_stmt* statement);
