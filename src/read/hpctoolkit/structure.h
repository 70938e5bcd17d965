/* Decodes .hpcstruct files, which tell the function that each address of a module belongs to. A
 * structure owns its modules and names. Once it is read, any thread may use it. */
#ifndef READ_HPCTOOLKIT_STRUCTURE_H
#define READ_HPCTOOLKIT_STRUCTURE_H

#include "input/source.h"

typedef struct HpcStructure HpcStructure;
typedef struct HpcModule HpcModule;

HpcStructure *hpc_structure_read(const Source *source);
void hpc_structure_free(void *data);

/* Returns the module with that path from the first HpcStructure that has it, or NULL. Programs are
 * often moved before they are analysed, so a module with the same file name is the second
 * choice. */
const HpcModule *hpc_structure_module(const GPtrArray *structures, const char *path);

/* Returns the name of the function at `offset`, which is not yet clean text, or NULL. */
const char *hpc_module_function(const HpcModule *module, uint64_t offset);

#endif
