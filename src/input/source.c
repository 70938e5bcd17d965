#include "input/source.h"

#include <errno.h>
#include <unistd.h>

#include "input/stream.h"
#include "util/file.h"

static size_t read_stream(void *stream, void *buffer, size_t size)
{
    return stream_read(stream, buffer, size);
}

Source source_open(const Input *input, FileTree *tree, Diagnostics *diag)
{
    Input plain = {
        .path = input->path, .size = input->size, .spool = input->spool, .start = input->start};
    g_autoptr(Stream) stream = input->size > 0 ? stream_open(input, diag) : NULL;
    if (stream && stream_is_compressed(stream))
        file_tree_spool(tree, &plain, read_stream, stream, diag);
    Location location = input_location(input, (int64_t)plain.size);
    if (stream && stream_damage(stream))
        diag_add(diag, DIAG_DAMAGE, &location, "%s; the rest is lost", stream_damage(stream));
    return (Source){
        .input = input, .diag = diag, .size = plain.size, .fd = plain.spool, .start = plain.start};
}

size_t source_read(const Source *source, void *buffer, size_t size, uint64_t offset)
{
    if (offset >= source->size || diag_failed(source->diag))
        return 0;
    size_t wanted = (size_t)MIN(size, source->size - offset);
    int fd = source->fd >= 0 ? source->fd : input_open(source->input, source->diag);
    ssize_t count = fd < 0 ? -1 : file_read(fd, buffer, wanted, source->start + (int64_t)offset);
    if (count != (ssize_t)wanted)
        diag_fail(source->diag, T2P_ERROR_FAILED, "%s: cannot read: %s", source->input->path,
                  count < 0 ? g_strerror(errno) : "it shrank while it was being read");
    if (fd >= 0 && fd != source->fd)
        close(fd);
    return count == (ssize_t)wanted ? wanted : 0;
}

char *source_load(const char *path, size_t max, size_t *size, FileTree *tree, Diagnostics *diag)
{
    const Input *input = file_tree_find(tree, path, diag);
    if (!input)
        return NULL;
    Source source = source_open(input, tree, diag);
    if (source.size > max)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: more than %zu MiB, the limit for such a file",
                  input->path, max >> 20);
    if (diag_failed(diag))
        return NULL;
    char *text = g_malloc((size_t)source.size + 1);
    *size = source_read(&source, text, (size_t)source.size, 0);
    text[*size] = '\0';
    return text;
}
