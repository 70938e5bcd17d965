#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"
#include "io/stream.h"

enum { HEAD_SIZE = 4096 };

bool input_check(const Input *input, int fd, Report *report)
{
    struct stat now;
    if (input->inode == 0 || fstat(fd, &now) != 0)
        return true;
    if (now.st_ino != input->inode || (uint64_t)now.st_size < input->size) {
        report_fail(report, T2P_ERROR_FAILED, "%s: the file %s while it was being read",
                    input->path, now.st_ino != input->inode ? "was replaced" : "shrank");
        return false;
    }
    if ((uint64_t)now.st_size > input->size &&
        atomic_exchange(&((Input *)input)->told, report) != report) {
        Place place = input_place(input, NO_OFFSET);
        report_add(report, REPORT_DAMAGE, &place,
                   "the file grew while it was being read, and what came since is left out; "
                   "convert it again when the run has ended");
    }
    return true;
}

int input_open(const Input *input, Report *report)
{
    int fd = input->spool >= 0 ? dup(input->spool) : open(input->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        report_fail(report, T2P_ERROR_FAILED, "%s: %s", input->path, g_strerror(errno));
    else if (!input_check(input, fd, report))
        file_close(&fd);
    return fd;
}

Content input_recognise(Input *input, Recogniser recognise, Report *report)
{
    g_autoptr(Stream) stream = stream_open(input, report);
    if (!stream)
        return CONTENT_UNREADABLE;
    uint8_t head[HEAD_SIZE];
    size_t length = stream_read(stream, head, sizeof head);
    input->format = recognise(head, length);
    if (input->format)
        return CONTENT_TRACE;
    return memchr(head, 0, length) || stream_damage(stream) ? CONTENT_BINARY : CONTENT_TEXT;
}

Content input_content(const char *path, Recogniser recognise)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return CONTENT_NONE;
    Report *ignored = report_new(false);
    Content content = input_recognise(&(Input){(char *)path, .spool = -1}, recognise, ignored);
    report_free(ignored);
    return content;
}

uint64_t inputs_size(const GPtrArray *inputs)
{
    uint64_t size = 0;
    for (guint i = 0; i < inputs->len; i++)
        size += ((const Input *)inputs->pdata[i])->size;
    return size;
}
