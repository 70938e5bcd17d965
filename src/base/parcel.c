#include "base/parcel.h"

#include <string.h>

static const char *parcel_pass(Parcel *parcel, const void *bytes, size_t size)
{
    if (!parcel->arriving) {
        g_string_append_len(parcel->bytes, bytes, (gssize)size);
        return bytes;
    }
    parcel->taken += size;
    g_assert(parcel->taken <= parcel->bytes->len);
    return parcel->bytes->str + parcel->taken - size;
}

void parcel_bytes(Parcel *parcel, void *bytes, size_t size)
{
    if (size > 0)
        memmove(bytes, parcel_pass(parcel, bytes, size), size);
}

size_t parcel_number(Parcel *parcel, size_t number)
{
    PARCEL(parcel, number);
    return number;
}

const char *parcel_string(Parcel *parcel, const char *string)
{
    size_t size = parcel_number(parcel, string && !parcel->arriving ? strlen(string) + 1 : 0);
    return size ? parcel_pass(parcel, string, size) : NULL;
}

void parcel_array(Parcel *parcel, GArray *array)
{
    g_array_set_size(array, (guint)parcel_number(parcel, array->len));
    parcel_bytes(parcel, array->data, (size_t)array->len * g_array_get_element_size(array));
}
