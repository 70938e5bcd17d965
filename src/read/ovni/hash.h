#ifndef READ_OVNI_HASH_H
#define READ_OVNI_HASH_H

#include <stdint.h>

/* The number that ovniemu shows for a task type with this label. */
uint32_t hash_of_label(const char *label);

#endif
