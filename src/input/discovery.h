/* Finds the traces behind the arguments of a conversion. docs/inputs.md has the rules. */
#ifndef INPUT_DISCOVERY_H
#define INPUT_DISCOVERY_H

#include "input/file_tree.h"

typedef struct {
    Diagnostics *diag;
    FileTree *tree;
    RecogniseFunc recognise;
    const void *forced; /* the format of every file that is named, or NULL */

    /* Sets the names of the format with this index and returns the format, or NULL past the last.
     */
    const void *(*format_at)(size_t index, FileNames *names);
} InputSearch;

/* The Inputs, each once, in the natural order of their paths; NULL after a failure. They belong to
 * the tree. Other files are passed over in a directory or an archive. If they are named, text is
 * left out and the rest is refused. */
GPtrArray *inputs_find(const InputSearch *search, char **arguments);

#endif
