#include "table.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  char* text;
  bool is_number;
} Cell;

typedef struct {
  Cell* cells;  // row by row, the headings first
  size_t count;
  size_t capacity;
  int* widths;
  int columns;
} Table;

static void* or_exit(void* allocation) {
  if (allocation) return allocation;
  fputs("Error: out of memory\n", stderr);
  exit(1);
}

static int count_characters(const char* utf8) {
  int count = 0;
  for (; *utf8; utf8++) count += (*utf8 & 0xc0) != 0x80;
  return count;
}

static void add_cell(Table* table, const char* text, bool is_number) {
  if (table->count == table->capacity) {
    table->capacity = table->capacity * 2 + 64;
    table->cells = or_exit(realloc(table->cells, table->capacity * sizeof(Cell)));
  }
  int* width = &table->widths[table->count % table->columns];
  if (count_characters(text) > *width) *width = count_characters(text);
  table->cells[table->count++] = (Cell){or_exit(strdup(text)), is_number};
}

static void add_row(Table* table, sqlite3_stmt* statement) {
  for (int column = 0; column < table->columns; column++) {
    const int type = sqlite3_column_type(statement, column);
    const char* text = (const char*)sqlite3_column_text(statement, column);
    add_cell(table, text ? text : "NULL", type == SQLITE_INTEGER || type == SQLITE_FLOAT);
  }
}

static void print_row(const Table* table, const Cell* row) {
  for (int column = 0; column < table->columns; column++) {
    const bool is_last = column == table->columns - 1;
    const int padding = table->widths[column] - count_characters(row[column].text);
    const int before = row[column].is_number ? padding : 0;
    printf("%*s%s%*s", before, "", row[column].text, is_last ? 0 : padding - before + 2, "");
  }
  putchar('\n');
}

static void print_rule(const Table* table) {
  for (int column = 0; column < table->columns; column++) {
    for (int i = 0; i < table->widths[column]; i++) putchar('-');
    fputs(column == table->columns - 1 ? "\n" : "  ", stdout);
  }
}

int print_table(sqlite3_stmt* statement) {
  Table table = {.columns = sqlite3_column_count(statement)};
  table.widths = or_exit(calloc(table.columns + 1, sizeof(int)));
  for (int column = 0; column < table.columns; column++) {
    add_cell(&table, sqlite3_column_name(statement, column), false);
  }
  int status;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) add_row(&table, statement);

  if (table.count > (size_t)table.columns) {
    static bool is_first = true;
    if (!is_first) putchar('\n');
    is_first = false;
    print_row(&table, table.cells);
    print_rule(&table);
    for (size_t i = table.columns; i < table.count; i += table.columns) print_row(&table, table.cells + i);
  }
  for (size_t i = 0; i < table.count; i++) free(table.cells[i].text);
  free(table.cells);
  free(table.widths);
  return status;
}
