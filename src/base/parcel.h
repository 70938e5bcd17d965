/* What one process tells others. The same function packs and unpacks a parcel: each call below
 * copies into it on the sender, and out of it on a receiver. All run the same build, so structures
 * travel as they are, and only their pointers need care. */
#ifndef BASE_PARCEL_H
#define BASE_PARCEL_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GString *bytes;
    bool arriving;
    size_t taken;
} Parcel;

typedef void (*Convey)(void *data, Parcel *parcel);

void parcel_bytes(Parcel *parcel, void *bytes, size_t size);

#define PARCEL(parcel, variable) parcel_bytes(parcel, &(variable), sizeof(variable))

/* Returns the sender's number. */
size_t parcel_number(Parcel *parcel, size_t number);

/* Returns the sender's string, which may be NULL, and lasts as long as the parcel. */
const char *parcel_string(Parcel *parcel, const char *string);

/* Gives the array the sender's length and elements. */
void parcel_array(Parcel *parcel, GArray *array);

#endif
