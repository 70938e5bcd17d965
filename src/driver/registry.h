/* The list of readers and writers. No other part of the driver names a format. */
#ifndef DRIVER_REGISTRY_H
#define DRIVER_REGISTRY_H

#include "read/reader.h"
#include "write/writer.h"

/* Both end with NULL. */
extern const Reader *const registry_readers[];
extern const Writer *const registry_writers[];

/* For InputSearch. The formats that they return are Readers. */
const void *registry_probe(const uint8_t *head, size_t length);
const void *registry_names_at(size_t index, FileNames *names);

/* These two return NULL after reporting wrong usage. The writer is the one called `name` or, if
 * that is NULL, the one that the suffix of `path` asks for. */
const Reader *registry_reader(const char *name, Diagnostics *diag);
const Writer *registry_writer(const char *name, const char *path, Diagnostics *diag);

/* The needs of all writers that options such as --stats ask for. */
WriterNeeds registry_requested_needs(const T2pOptions *options);

#endif
