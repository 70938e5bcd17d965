#include "util/serializer.h"

#include <string.h>

static const char *serializer_pass(Serializer *serializer, const void *bytes, size_t size)
{
    if (!serializer->unpacking) {
        g_string_append_len(serializer->bytes, bytes, (gssize)size);
        return bytes;
    }
    serializer->taken += size;
    g_assert(serializer->taken <= serializer->bytes->len);
    return serializer->bytes->str + serializer->taken - size;
}

void serialize_bytes(Serializer *serializer, void *bytes, size_t size)
{
    if (size > 0)
        memmove(bytes, serializer_pass(serializer, bytes, size), size);
}

size_t serialize_number(Serializer *serializer, size_t number)
{
    SERIALIZE(serializer, number);
    return number;
}

const char *serialize_string(Serializer *serializer, const char *string)
{
    size_t size =
        serialize_number(serializer, string && !serializer->unpacking ? strlen(string) + 1 : 0);
    return size ? serializer_pass(serializer, string, size) : NULL;
}

void serialize_array(Serializer *serializer, GArray *array)
{
    g_array_set_size(array, (guint)serialize_number(serializer, array->len));
    serialize_bytes(serializer, array->data, (size_t)array->len * g_array_get_element_size(array));
}
