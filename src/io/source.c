#include "io/source.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lock.h"
#include "io/file.h"
#include "io/stream.h"

enum { COPY_SIZE = 256 << 10 };

struct Unpacked {
    pthread_mutex_t mutex;
    const char *folder;
    int fd;
    int64_t size;
};

Unpacked *unpacked_new(const char *folder)
{
    Unpacked *unpacked = g_new(Unpacked, 1);
    *unpacked = (Unpacked){PTHREAD_MUTEX_INITIALIZER, folder, .fd = -1};
    return unpacked;
}

void unpacked_free(Unpacked *unpacked)
{
    if (unpacked->fd >= 0)
        close(unpacked->fd);
    g_free(unpacked);
}

static void source_unpack(Source *source, Stream *stream, Unpacked *unpacked)
{
    g_autofree char *buffer = g_malloc(COPY_SIZE);
    LOCK(&unpacked->mutex);
    if (unpacked->fd < 0)
        unpacked->fd = file_scratch(unpacked->folder);
    source->fd = unpacked->fd;
    source->start = unpacked->size;
    for (size_t count; (count = stream_read(stream, buffer, COPY_SIZE)) > 0;) {
        if (source->fd < 0 || !file_write(source->fd, buffer, count, unpacked->size))
            report_fail(source->report, T2P_ERROR_FAILED,
                        "%s: cannot unpack it in %s: %s; name another folder with --tmpdir",
                        source->input->path, unpacked->folder, g_strerror(errno));
        unpacked->size += (int64_t)count;
    }
    source->size = (uint64_t)(unpacked->size - source->start);
}

Source source_open(const Input *input, Unpacked *unpacked, Report *report)
{
    Source source = {input, report, input->size, input->spool, 0};
    g_autoptr(Stream) stream = stream_open(input, report);
    if (!stream || !stream_is_compressed(stream))
        return source;
    source_unpack(&source, stream, unpacked);
    Place place = input_place(input, (int64_t)source.size);
    if (stream_damage(stream))
        report_add(report, REPORT_DAMAGE, &place, "%s; the rest is lost", stream_damage(stream));
    return source;
}

size_t source_read(const Source *source, void *buffer, size_t size, uint64_t offset)
{
    if (offset >= source->size || report_failed(source->report))
        return 0;
    size_t wanted = (size_t)MIN(size, source->size - offset);
    int fd = source->fd >= 0 ? source->fd : input_open(source->input, source->report);
    ssize_t count = fd < 0 ? -1 : file_read(fd, buffer, wanted, source->start + (int64_t)offset);
    if (count != (ssize_t)wanted)
        report_fail(source->report, T2P_ERROR_FAILED, "%s: cannot read: %s", source->input->path,
                    count < 0 ? g_strerror(errno) : "it shrank while it was being read");
    if (fd >= 0 && fd != source->fd)
        close(fd);
    return count == (ssize_t)wanted ? wanted : 0;
}

char *source_load(const char *path, size_t most, size_t *size, Unpacked *unpacked, Report *report)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    Input input = {(char *)path, .size = (uint64_t)status.st_size, .spool = -1};
    Source source = source_open(&input, unpacked, report);
    if (source.size > most)
        report_fail(report, T2P_ERROR_FAILED, "%s: more than %zu MiB, the limit for such a file",
                    path, most >> 20);
    if (report_failed(report))
        return NULL;
    char *text = g_malloc((size_t)source.size + 1);
    *size = source_read(&source, text, (size_t)source.size, 0);
    text[*size] = '\0';
    return text;
}
