/* Declares a reader's fixed types from a static table. A static Type cannot point to types in the
 * schema, so the rows of the table refer to each other by index. */
#ifndef READ_COMMON_TYPE_TABLE_H
#define READ_COMMON_TYPE_TABLE_H

#include "model/schema.h"

enum { NO_PARENT = -1 };

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of a table row
typedef struct {
    int parent; /* the index of an earlier row, or NO_PARENT */
    Type type;
    int ends; /* for a link: the index of the type of the containers that it joins */
} TypeRow;

/* Fills `types`, which has an element for each row. A row without a name gives NULL. */
void type_table_declare(Schema *schema, const TypeRow *rows, size_t count, const Type **types);

#endif
