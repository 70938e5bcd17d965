/* The numbering of task types, which must match ovniemu's. */
#ifndef READ_OVNI_HASH_H
#define READ_OVNI_HASH_H

#include <stdint.h>

/* The number that ovniemu shows for a task type with this label. Any thread may call it. */
uint32_t hash_of_label(const char *label);

#endif
