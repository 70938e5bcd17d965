/* Prints text tables to an output. On a terminal, columns are aligned and times are rounded.
 * Anywhere else, cells are tab-separated and times are exact.
 *
 * A Table can print several tables in turn. Call table_begin(), add the cells row by row, and call
 * table_end(). Only the main thread may use a Table. */
#ifndef WRITE_TABLES_TABLE_H
#define WRITE_TABLES_TABLE_H

#include "output/output.h"

/* A sum of nanoseconds. It cannot overflow, and on 64-bit machines is exact up to centuries. */
typedef long double Sum;

typedef enum { COLUMN_TEXT, COLUMN_NUMBER, COLUMN_TIME, COLUMN_SHARE } ColumnKind;

typedef struct {
    const char *heading; /* NULL in every column of a table without headings */
    ColumnKind kind;
} Column;

typedef struct {
    Output *output;
    bool readable; /* the output is a terminal */
    GString *text; /* tab-separated cells that have not been written */
    const Column *columns;
    size_t count, next;
} Table;

/* Returns false after reporting an error. Call table_close() in either case. */
bool table_open(Table *table, Outputs *outputs, const char *path, const Signature *signature);
void table_close(Table *table);

/* Starts a table, after an empty line unless it is the first. `columns` must outlive the table. */
void table_begin(Table *table, const Column *columns, size_t count);
void table_end(Table *table);

/* Each of these adds the next cell. Times are in nanoseconds, and a share is a percentage. */
void table_text(Table *table, const char *clean);
void table_number(Table *table, int64_t number, unsigned decimals);
void table_time(Table *table, Sum time);
void table_share(Table *table, Sum part, Sum whole);

#endif
