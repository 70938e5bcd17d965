#include "model/raw_streams.h"

RawStreams *raw_streams_new(void)
{
    RawStreams *raw = g_new(RawStreams, 1);
    *raw = (RawStreams){.streams = g_array_new(FALSE, FALSE, sizeof(RawStream)),
                        .names = g_ptr_array_new_with_free_func(g_free),
                        .heading = g_string_new(NULL)};
    return raw;
}

void raw_streams_free(RawStreams *raw)
{
    g_array_unref(raw->streams);
    g_ptr_array_unref(raw->names);
    g_string_free(raw->heading, TRUE);
    g_free(raw);
}

uint32_t raw_streams_add(RawStreams *raw, const char *name, RawFormat format, const void *data)
{
    RawStream stream = {.format = format, .data = data};
    g_ptr_array_add(raw->names, g_strdup(name));
    return g_array_append_val(raw->streams, stream)->len - 1;
}

void raw_streams_comment(RawStreams *raw, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(g_string_append(raw->heading, "# "), format, arguments);
    va_end(arguments);
    g_string_append_c(raw->heading, '\n');
}
