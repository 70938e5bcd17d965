#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"
#include "io/gzip.h"
#include "io/output_private.h"

/* After the first few, an output is parked in a file that all share, until it grows large. */
enum { UNPARKED_FIRST = 32, PARKED_MOST = 1 << 20 };

typedef struct {
    int64_t offset;
    size_t size;
} Piece;

static void output_free(void *data)
{
    Output *output = data;
    file_close(&output->draft.fd);
    g_clear_pointer(&output->parked, g_array_unref);
    g_free(output->path);
    g_free(output->target);
    g_free(output);
}

Outputs *outputs_new(Report *report, const char *folder, Recogniser recognise)
{
    Outputs *outputs = g_new(Outputs, 1);
    *outputs = (Outputs){PTHREAD_MUTEX_INITIALIZER,
                         report,
                         folder,
                         recognise,
                         g_ptr_array_new_with_free_func(output_free),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_ptr_array_new_with_free_func(g_free),
                         .parking = -1};
    return outputs;
}

void outputs_free(Outputs *outputs)
{
    outputs_abandon(outputs);
    g_hash_table_unref(outputs->targets);
    g_ptr_array_unref(outputs->files);
    g_ptr_array_unref(outputs->folders);
    file_close(&outputs->parking);
    g_free(outputs);
}

void output_fail(const Output *output, int code)
{
    report_fail(output->outputs->report, code == EPIPE ? T2P_ERROR_BROKEN_PIPE : T2P_ERROR_FAILED,
                "%s: cannot write: %s", output->path, g_strerror(code));
}

static char *outputs_locate(const Outputs *outputs, const char *path)
{
    if (!outputs->folder || g_path_is_absolute(path) || path_is_descriptor(path))
        return g_strdup(path);
    return g_build_filename(outputs->folder, path, NULL);
}

/* Whether `folder`, or the nearest that exists above it, is one in which files can be made. */
static bool is_writable(const char *folder)
{
    g_autofree char *existing = path_existing(folder);
    g_autofree char *inside = g_build_filename(existing, ".", NULL);
    return access(inside, W_OK | X_OK) == 0;
}

static bool outputs_will_make(const Outputs *outputs, const char *folder)
{
    return g_ptr_array_find_with_equal_func(outputs->folders, folder, g_str_equal, NULL);
}

bool outputs_make_folder(Outputs *outputs, const char *path)
{
    if (outputs->following)
        return true;
    g_autofree char *located = outputs_locate(outputs, path);
    g_autofree char *folder = path_resolve(located);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR) && !is_writable(folder))
        report_fail(outputs->report, T2P_ERROR_FAILED, "%s: cannot make this folder: %s",
                    strcmp(path, ".") == 0 && outputs->folder ? outputs->folder : located,
                    g_strerror(errno));
    LOCK(&outputs->mutex);
    if (!outputs_will_make(outputs, folder))
        g_ptr_array_add(outputs->folders, g_steal_pointer(&folder));
    return !report_failed(outputs->report);
}

/* All outputs are text, so what is not cannot be an older one. It may well be a trace that is
 * damaged or that this program does not read, as after -o trace_*. */
static bool outputs_may_write(const Outputs *outputs, const Output *output)
{
    Report *report = outputs->report;
    if (g_hash_table_contains(outputs->targets, output->target))
        report_fail(report, T2P_ERROR_USAGE, "%s: two outputs have this name", output->path);
    if (output->compressed && !gzip_available())
        report_fail(report, T2P_ERROR_FAILED,
                    "%s: this build lacks libdeflate; write to a pipe into gzip instead",
                    output->path);
    Content content = input_content(output->target, outputs->recognise);
    if (content == CONTENT_TRACE)
        report_fail(report, T2P_ERROR_FAILED,
                    "%s: this is a trace, and is not replaced; give -o another name", output->path);
    if (!output->direct &&
        (content == CONTENT_BINARY || (content == CONTENT_UNREADABLE && !output->compressed)))
        report_fail(report, T2P_ERROR_FAILED,
                    "%s: this is no older output, and is not replaced; remove it, or give -o "
                    "another name",
                    output->path);
    return !report_failed(report);
}

/* With the mutex held, so that nothing is created once the outputs are abandoned. */
static bool output_start_draft(Output *output, const char *path)
{
    Outputs *outputs = output->outputs;
    g_autofree char *folder = g_path_get_dirname(output->target);
    if (report_failed(outputs->report) || (access(path, W_OK) != 0 && errno != ENOENT) ||
        (!outputs_will_make(outputs, folder) && access(folder, F_OK) != 0))
        return false;
    if (outputs->files->len < UNPARKED_FIRST)
        return draft_create(&output->draft);
    output->parked = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_autofree char *existing = path_existing(folder);
    if (outputs->parking < 0)
        outputs->parking = file_scratch(existing);
    return outputs->parking >= 0 && is_writable(existing);
}

static bool outputs_add(Outputs *outputs, Output *output, const char *path)
{
    /* Opening a FIFO waits for its reader. */
    if (output->direct)
        output->draft.fd =
            path_is_stdout(path) ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    LOCK(&outputs->mutex);
    if (output->direct ? output->draft.fd < 0 : !output_start_draft(output, path))
        return false;
    g_ptr_array_add(outputs->files, output);
    g_hash_table_add(outputs->targets, output->target);
    return true;
}

static bool is_direct(const char *path)
{
    struct stat status;
    return path_is_descriptor(path) || g_str_has_suffix(path, "/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

Output *outputs_open(Outputs *outputs, const char *path)
{
    g_autofree char *located = outputs_locate(outputs, path);
    if (strcmp(located, path) != 0 && !outputs_make_folder(outputs, "."))
        return NULL;
    char *target = path_resolve(path_is_stdout(path) ? "/dev/stdout" : located);
    Output *output = g_new(Output, 1);
    *output = (Output){
        .outputs = outputs,
        .path = g_strdup(path_is_stdout(path) ? "standard output" : located),
        .target = target,
        .direct = is_direct(located),
        .compressed = path_has_suffix(path, ".gz"),
        .draft = {target, .fd = -1},
        .turnstile = TURNSTILE_INIT,
    };
    if (outputs->following) {
        LOCK(&outputs->mutex);
        g_ptr_array_add(outputs->files, output);
        return output;
    }
    if (outputs_may_write(outputs, output) && outputs_add(outputs, output, located))
        return output;
    output_fail(output, errno);
    output_free(output);
    return NULL;
}

void outputs_spare(Outputs *outputs, const char *path)
{
    g_autofree char *target = path_resolve(path);
    if (g_hash_table_contains(outputs->targets, target))
        report_fail(outputs->report, T2P_ERROR_FAILED,
                    "%s: this is an input, and is not replaced; give -o another name", path);
}

bool output_unpark(Output *output)
{
    if (report_failed(output->outputs->report) || !draft_create(&output->draft))
        return false;
    g_autoptr(GArray) pieces = g_steal_pointer(&output->parked);
    for (guint i = 0; i < pieces->len; i++) {
        Piece piece = g_array_index(pieces, Piece, i);
        g_autofree char *bytes = g_malloc(piece.size);
        if (file_read(output->outputs->parking, bytes, piece.size, piece.offset) < 0 ||
            !draft_write(&output->draft, bytes, piece.size))
            return false;
    }
    return true;
}

static bool output_park(Output *output, const char *bytes, size_t size)
{
    Outputs *outputs = output->outputs;
    LOCK(&outputs->mutex);
    output->parked_size += size;
    if (output->parked_size > PARKED_MOST)
        return output_unpark(output) && draft_write(&output->draft, bytes, size);
    Piece piece = {outputs->parking_size, size};
    outputs->parking_size += (int64_t)size;
    g_array_append_val(output->parked, piece);
    return file_write(outputs->parking, bytes, size, piece.offset);
}

/* Compresses before it enters the turnstile, so that only the writing is done one thread at a time.
 */
static void output_put(Output *output, const GString *text, Turnstile *turnstile, size_t ticket)
{
    size_t size = report_failed(output->outputs->report) ? 0 : text->len;
    g_autofree char *packed = NULL;
    if (output->compressed && size > 0)
        packed = gzip_member(text->str, &size);
    const char *bytes = packed ? packed : text->str;
    if (turnstile)
        turnstile_enter(turnstile, ticket);
    if (output->batch)
        g_string_append_len(output->batch, bytes, (gssize)size);
    else if (size > 0 &&
             !(output->parked   ? output_park(output, bytes, size)
               : output->direct ? file_write(output->draft.fd, bytes, size, FILE_POSITION)
                                : draft_write(&output->draft, bytes, size)))
        output_fail(output, errno);
}

void output_write_part(Output *output, size_t ticket, GString *text)
{
    output_put(output, text, &output->turnstile, ticket);
    g_string_truncate(text, 0);
}

void output_write(Output *output, size_t ticket, const GString *text)
{
    output_put(output, text, &output->turnstile, ticket);
    turnstile_leave(&output->turnstile);
}

void output_append(Output *output, const GString *text)
{
    if (!output->outputs->following)
        output_put(output, text, NULL, 0);
}
