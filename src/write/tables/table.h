/* Prints text tables to an output. On a terminal, columns are aligned and times are rounded.
 * Anywhere else, cells are tab-separated and times are exact.
 *
 * A TextTable can print several tables in turn. Call table_begin(), add the cells row by row, and
 * call table_end(). Only the main thread may use a TextTable. */
#ifndef WRITE_TABLES_TABLE_H
#define WRITE_TABLES_TABLE_H

#include "output/output.h"

/* A sum of nanoseconds. It cannot overflow, and on 64-bit machines is exact up to centuries. */
typedef long double TableSum;

typedef enum { COLUMN_TEXT, COLUMN_NUMBER, COLUMN_TIME, COLUMN_SHARE } TableColumnKind;

typedef struct {
    const char *heading; /* NULL in every column of a table without headings */
    TableColumnKind kind;
} TableColumn;

typedef struct {
    Output *output;
    bool readable; /* the output is a terminal */
    GString *text; /* tab-separated cells that have not been written */
    const TableColumn *columns;
    size_t count, next;
} TextTable;

/* Returns false after reporting an error. Call table_close() in either case. */
bool table_open(TextTable *table, Outputs *outputs, const char *path, const Signature *signature);
void table_close(TextTable *table);

/* Starts a table, after an empty line unless it is the first. `columns` must outlive the table. */
void table_begin(TextTable *table, const TableColumn *columns, size_t count);
void table_end(TextTable *table);

/* Each of these adds the next cell. Times are in nanoseconds, and a share is a percentage. */
void table_text(TextTable *table, const char *clean);
void table_number(TextTable *table, int64_t number, unsigned decimals);
void table_time(TextTable *table, TableSum time);
void table_share(TextTable *table, TableSum part, TableSum whole);

#endif
