/* The readers and writers of this build: the one place that knows both. */
#ifndef DRIVER_REGISTRY_H
#define DRIVER_REGISTRY_H

#include "read/reader.h"
#include "write/writer.h"

/* Ends with NULL. */
extern const Reader *const readers[];

/* A Recogniser that gives a Reader. */
const void *formats_recognise(const uint8_t *head, size_t length);

/* For InputSearch.format_at. */
const void *formats_names_at(size_t index, FileNames *names);

/* These two return NULL after reporting wrong usage. The writer is the one called `name` or, if
 * that is NULL, the one that the suffix of `path` asks for. */
const Reader *formats_reader(const char *name, Diagnostics *diag);
const Writer *formats_writer(const char *name, const char *path, Diagnostics *diag);

#endif
