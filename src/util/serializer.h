/* Serializes data for other MPI processes. One SerializeFunc both packs and unpacks: each call
 * below appends to the buffer on the sender, and reads from it on a receiver, where `unpacking`
 * is set. All processes run the same build, so structs are copied as raw bytes, and only their
 * pointers need separate handling. */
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

/* Returns the sender's string, which may be NULL. On a receiver it points into the serializer's
 * buffer, so copy it to keep it. */
const char *serialize_string(Serializer *serializer, const char *string);

/* On a receiver, replaces the length and elements of `array` by the sender's. */
void serialize_array(Serializer *serializer, GArray *array);

#endif
