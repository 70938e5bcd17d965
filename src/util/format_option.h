/* An option that belongs to one input or output format. The reader or writer declares a table of
 * them, from which the command takes its flags and its help, and the library its
 * T2pOptions.format_options. */
#ifndef UTIL_FORMAT_OPTION_H
#define UTIL_FORMAT_OPTION_H

#include <stddef.h>
#include <string.h>

#include "trace2paje.h"

typedef enum {
    OPTION_SWITCH, /* takes no value; its member is a gboolean */
    OPTION_TEXT,   /* its member is a string */
    OPTION_COUNT   /* a number from 1 up; its member is an unsigned */
} FormatOptionKind;

/* A table ends with an entry that has no name. */
typedef struct {
    T2pFormatOption spelling;
    FormatOptionKind kind;
    /* OPTION_MEMBER(), if T2pOptions has a member for it. New options have none, and are looked up
     * with format_option_value(). */
    size_t member;
} FormatOption;

#define OPTION_MEMBER(name) offsetof(T2pOptions, name)

/* The last value that was given for the option: "" for a switch, and NULL if there is none. */
static inline const char *format_option_value(const T2pOptions *options, const char *name)
{
    const char *value = NULL;
    size_t length = strlen(name);
    for (char **given = options->format_options; given && *given; given++)
        if (strcspn(*given, "=") == length && strncmp(*given, name, length) == 0)
            value = *given + length + ((*given)[length] == '=');
    return value;
}

#endif
