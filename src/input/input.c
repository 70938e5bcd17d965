#include "input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/file_tree.h"
#include "util/file.h"

const Input *input_outermost(const Input *input)
{
    while (input->archive)
        input = input->archive;
    return input;
}

bool input_is_packed_alone(const Input *input)
{
    return input->archive && strcmp(input->path, input->archive->path) == 0;
}

bool input_check(const Input *input, int fd, Diagnostics *diag)
{
    struct stat now;
    if (input->spool >= 0 || fstat(fd, &now) != 0)
        return true;
    input = input_outermost(input);
    bool replaced = input->inode != 0 && now.st_ino != input->inode;
    if (replaced || (uint64_t)now.st_size < input->size) {
        diag_fail(diag, T2P_ERROR_FAILED, "%s: the file %s", input->path,
                  replaced            ? "was replaced while it was being read"
                  : input->unverified ? "is not the same on all nodes"
                                      : "shrank while it was being read");
        return false;
    }
    if ((uint64_t)now.st_size > input->size &&
        atomic_exchange(&((Input *)input)->growth_reported_to, diag) != diag) {
        Location location = input_location(input, NO_OFFSET);
        diag_add(diag, DIAG_DAMAGE, &location,
                 "the file grew while it was being read, and what came since is left out; "
                 "convert it again when the run has ended");
    }
    return true;
}

int input_open(const Input *input, Diagnostics *diag)
{
    int fd = input->spool >= 0 ? dup(input->spool)
                               : open(input_outermost(input)->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: %s", input->path, g_strerror(errno));
    else if (!input_check(input, fd, diag))
        file_close(&fd);
    return fd;
}

/* FNV-1a */
uint64_t input_hash_head(const uint8_t *head, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ head[i]) * 0x100000001b3;
    return hash;
}

void inputs_serialize(GPtrArray *inputs, FileTree *tree, Serializer *serializer)
{
    size_t count = serialize_number(serializer, inputs->len);
    for (size_t i = 0; i < count; i++) {
        Input received = {.spool = -1, .unverified = true};
        Input *input = serializer->unpacking ? &received : inputs->pdata[i];
        const char *path = serialize_string(serializer, input->path);
        SERIALIZE(serializer, input->size);
        SERIALIZE(serializer, input->head_hash);
        if (!serializer->unpacking)
            continue;
        received.path = g_strdup(path);
        g_ptr_array_add(inputs, file_tree_add(tree, &received));
        file_tree_number(tree, inputs->pdata[i]);
    }
}

int input_compare_paths(const void *a, const void *b)
{
    return strverscmp((*(const Input *const *)a)->path, (*(const Input *const *)b)->path);
}

uint64_t inputs_size(const GPtrArray *inputs)
{
    uint64_t size = 0;
    for (guint i = 0; i < inputs->len; i++)
        size += ((const Input *)inputs->pdata[i])->size;
    return size;
}
