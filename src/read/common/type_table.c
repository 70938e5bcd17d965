#include "read/common/type_table.h"

void type_table_declare(Schema *schema, const TypeRow *rows, size_t count, const Type **types)
{
    for (size_t i = 0; i < count; i++) {
        Type type = rows[i].type;
        types[i] = NULL;
        if (!type.name)
            continue;
        type.parent = rows[i].parent == NO_PARENT ? NULL : types[rows[i].parent];
        if (type.kind == TYPE_LINK)
            type.from_type = type.to_type = types[rows[i].ends];
        types[i] = schema_type(schema, &type);
    }
}
