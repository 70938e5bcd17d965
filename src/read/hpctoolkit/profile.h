/* Decodes .hpcrun files of versions 02.00, 03.00 and 04.00, and passes their content to a visitor.
 * It keeps no state between calls, so any thread may call it. */
#ifndef READ_HPCTOOLKIT_PROFILE_H
#define READ_HPCTOOLKIT_PROFILE_H

#include "input/source.h"

typedef struct {
    uint32_t id, parent;
    uint16_t module; /* 0 for a placeholder */
    uint64_t offset;
    bool leaf;        /* false if unknown, as it always is in 04.00 */
    int64_t position; /* in the file */
} HpcNode;

/* Any function may be NULL. Strings are not yet clean text, and are valid only during the call. */
typedef struct {
    void (*pair)(void *data, const char *key, const char *value);
    void (*identity)(void *data, uint64_t kind, uint64_t logical, uint64_t physical);
    void (*epoch)(void *data);
    void (*metric)(void *data, uint32_t id, const char *name);
    void (*module)(void *data, uint16_t id, const char *path);
    void (*node)(void *data, const HpcNode *node);
    /* Called for each metric value that is not 0. `text` is the formatted number. */
    void (*value)(void *data, uint32_t node, uint32_t metric, const char *text);
} HpcProfileVisitor;

/* Returns 2, 3 or 4, or 0 if the header is corrupt. Fails for any other version. */
unsigned hpc_profile_version(const Source *source);

/* Reports blocks of zeros in the sections of an 04.00 file, and returns whether there are none. */
bool hpc_profile_check_zeros(const Source *source);

/* A visitor without `node` gets only the header and the identity, and damage is not reported. The
 * result is false if the file is damaged. */
bool hpc_profile_read(const Source *source, const HpcProfileVisitor *visitor, void *data);

#endif
