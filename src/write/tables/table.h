/* Tables on an output: aligned, with rounded times, for a terminal; otherwise tab-separated and
 * exact. Cells are added in reading order. */
#ifndef WRITE_TABLES_TABLE_H
#define WRITE_TABLES_TABLE_H

#include "output/output.h"

/* Cannot overflow, and on 64-bit machines is exact for centuries of nanoseconds. */
typedef long double Sum;

typedef enum { COLUMN_TEXT, COLUMN_NUMBER, COLUMN_TIME, COLUMN_SHARE } ColumnKind;

typedef struct {
    const char *heading; /* NULL in every column of a table without headings */
    ColumnKind kind;
} Column;

typedef struct {
    Output *output;
    bool readable;
    GString *text; /* tab-separated cells that have not been written */
    const Column *columns;
    size_t count, next;
} Table;

/* False after a failure. */
bool table_open(Table *table, Outputs *outputs, const char *path, const Signature *signature);
void table_close(Table *table);

/* An empty line parts a table from the one before it. */
void table_begin(Table *table, const Column *columns, size_t count);
void table_end(Table *table);

void table_text(Table *table, const char *clean);
void table_number(Table *table, int64_t number, unsigned decimals);
void table_time(Table *table, Sum time);
void table_share(Table *table, Sum part, Sum whole);

#endif
