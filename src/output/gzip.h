/* Compresses output. A gzip file may be a concatenation of members, so each thread compresses
 * its pieces independently. Call gzip_member() only if gzip_available(). */
#ifndef OUTPUT_GZIP_H
#define OUTPUT_GZIP_H

#include <stdbool.h>
#include <stddef.h>

bool gzip_available(void);

/* Compresses `*size` bytes into a new buffer, whose length replaces `*size`. */
char *gzip_member(const char *data, size_t *size);

#endif
