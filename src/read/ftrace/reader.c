#include "read/reader.h"

static bool recognises(const uint8_t *head G_GNUC_UNUSED, size_t length G_GNUC_UNUSED)
{
    return false;
}

const Reader ftrace_reader = {"ftrace", "not written yet", recognises, NULL, NULL};
