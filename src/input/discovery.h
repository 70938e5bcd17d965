/* Finds the traces behind the arguments of a conversion. docs/inputs.md has the rules. */
#ifndef INPUT_DISCOVERY_H
#define INPUT_DISCOVERY_H

#include "input/file_tree.h"

typedef struct {
    Diagnostics *diag;
    FileTree *tree;
    RecogniseFunc recognise;
    const void *forced; /* the format to assume for every file named as an argument, or NULL */

    /* Sets the names of the format with this index and returns the format, or NULL past the
     * last. */
    const void *(*format_at)(size_t index, FileNames *names);
} InputSearch;

/* Returns the traces as Inputs, without duplicates, in the natural order of their paths; or NULL
 * after a failure. The caller frees the array, and the tree owns the Inputs.
 *
 * Other files in a directory or an archive are skipped. Of other files that are named as
 * arguments, text files are skipped with a warning, and binary ones are an error. */
GPtrArray *inputs_find(const InputSearch *search, char **arguments);

#endif
