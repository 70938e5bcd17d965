/* Clean text as a cell of a CSV file. An apostrophe goes before what a spreadsheet, R or pandas
 * would take for something other than text, and so also before an apostrophe. */
#ifndef WRITE_CSV_CELL_H
#define WRITE_CSV_CELL_H

#include "util/text.h"

/* Guards against formulas alone, since a field may hold a number as text. Needs twice `length` of
 * room, and 3. */
char *csv_put_field(char *p, const char *text, size_t length);

/* Also guards against numbers, dates and missing values. The caller frees the cell. */
char *csv_name(const char *name);

#endif
