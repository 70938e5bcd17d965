/* .hpcstruct files: which function each address of a module belongs to. */
#ifndef READ_HPCTOOLKIT_STRUCTURE_H
#define READ_HPCTOOLKIT_STRUCTURE_H

#include "input/source.h"

typedef struct HpcStructure HpcStructure;
typedef struct HpcModule HpcModule;

HpcStructure *hpc_structure_read(const Source *source);
void hpc_structure_free(void *data);

/* The module of that path in the first HpcStructure that has it; failing that, one of the same file
 * name, since programs are moved to be analysed; or NULL. */
const HpcModule *hpc_structure_module(const GPtrArray *structures, const char *path);

/* The raw name, or NULL. */
const char *hpc_module_function(const HpcModule *module, uint64_t offset);

#endif
