/* A gzip file may be many members end to end, so threads compress their pieces independently. */
#ifndef OUTPUT_GZIP_H
#define OUTPUT_GZIP_H

#include <stdbool.h>
#include <stddef.h>

bool gzip_available(void);

/* Compresses `*size` bytes into a new buffer, whose length replaces `*size`. */
char *gzip_member(const char *data, size_t *size);

#endif
