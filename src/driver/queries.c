/* The calls of trace2paje.h that need no conversion. */
#include "driver/registry.h"
#include "util/text.h"

const char *t2p_input_format(unsigned index, const char **description, const char **lacks)
{
    const Reader *const *reader = registry_readers;
    for (; *reader && index > 0; index--)
        reader++;
    if (!*reader)
        return NULL;
    if (description)
        *description = (*reader)->description;
    if (lacks)
        *lacks = (*reader)->lacks;
    return (*reader)->name;
}

const char *t2p_output_suffix(const char *format)
{
    Diagnostics *ignored = diag_new(false);
    const Writer *writer = registry_writer(format, "", ignored);
    diag_free(ignored);
    return writer ? writer->suffix : NULL;
}

char *t2p_printable(const char *text)
{
    return text ? text_clean(text) : NULL;
}

char *t2p_absolute_path(const char *path)
{
    return path ? path_normalize(path, NULL) : NULL;
}
