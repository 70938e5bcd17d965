/* What one process tells others. The same function packs and unpacks a parcel: each call below
 * copies into it on the sender, and out of it on a receiver. All run the same build, so structures
 * travel as they are, and only their pointers need care. */
#ifndef UTIL_SERIALIZER_H
#define UTIL_SERIALIZER_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GString *bytes;
    bool unpacking;
    size_t taken;
} Serializer;

typedef void (*SerializeFunc)(void *data, Serializer *serializer);

void serialize_bytes(Serializer *serializer, void *bytes, size_t size);

#define SERIALIZE(serializer, variable) serialize_bytes(serializer, &(variable), sizeof(variable))

/* Returns the sender's number. */
size_t serialize_number(Serializer *serializer, size_t number);

/* Returns the sender's string, which may be NULL, and lasts as long as the parcel. */
const char *serialize_string(Serializer *serializer, const char *string);

/* Gives the array the sender's length and elements. */
void serialize_array(Serializer *serializer, GArray *array);

#endif
