#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/gzip.h"
#include "output/output_private.h"
#include "util/file.h"

static void output_free(void *data)
{
    Output *output = data;
    file_close(&output->file.fd);
    if (output->header)
        g_string_free(output->header, TRUE);
    g_free(output->path);
    g_free(output->target);
    g_free(output);
}

Outputs *outputs_new(Diagnostics *diag, const char *directory, FileTree *inputs)
{
    Outputs *outputs = g_new(Outputs, 1);
    *outputs = (Outputs){
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .diag = diag,
        .directory = directory,
        .inputs = inputs,
        .files = g_ptr_array_new_with_free_func(output_free),
        .targets = g_hash_table_new(g_str_hash, g_str_equal),
        .protected_files = protected_files_new(),
        .directories = g_ptr_array_new_with_free_func(g_free),
        .obsolete = g_ptr_array_new_with_free_func(g_free),
    };
    return outputs;
}

void outputs_free(Outputs *outputs)
{
    outputs_remove_temp_files(outputs);
    g_hash_table_unref(outputs->targets);
    g_hash_table_unref(outputs->protected_files);
    g_ptr_array_unref(outputs->files);
    g_ptr_array_unref(outputs->directories);
    g_ptr_array_unref(outputs->obsolete);
    g_free(outputs);
}

void outputs_set_protected_files(Outputs *outputs, ProtectedFiles *files)
{
    g_hash_table_unref(outputs->protected_files);
    outputs->protected_files = g_hash_table_ref(files);
}

void output_fail(const Output *output, int code)
{
    diag_fail(output->outputs->diag, code == EPIPE ? T2P_ERROR_BROKEN_PIPE : T2P_ERROR_FAILED,
              "%s: cannot write: %s", output->path, g_strerror(code));
}

char *outputs_locate(const Outputs *outputs, const char *path)
{
    if (!outputs->directory || g_path_is_absolute(path) || path_is_descriptor(path))
        return g_strdup(path);
    return g_build_filename(outputs->directory, path, NULL);
}

/* Whether files can be created in `directory` or, if it is missing, in its nearest ancestor. */
static bool is_writable(const char *directory)
{
    g_autofree char *existing = path_existing(directory);
    g_autofree char *inside = g_build_filename(existing, ".", NULL);
    return access(inside, W_OK | X_OK) == 0;
}

static bool outputs_will_make(const Outputs *outputs, const char *directory)
{
    return g_ptr_array_find_with_equal_func(outputs->directories, directory, g_str_equal, NULL);
}

bool outputs_make_directory(Outputs *outputs, const char *path)
{
    if (!outputs_are_owned(outputs))
        return true;
    g_autofree char *located = outputs_locate(outputs, path);
    g_autofree char *directory = path_resolve(located);
    if (!g_file_test(directory, G_FILE_TEST_IS_DIR) && !is_writable(directory))
        diag_fail(outputs->diag, T2P_ERROR_FAILED, "%s: cannot make this directory: %s",
                  strcmp(path, ".") == 0 && outputs->directory ? outputs->directory : located,
                  g_strerror(errno));
    LOCK(&outputs->mutex);
    if (!outputs_will_make(outputs, directory))
        g_ptr_array_add(outputs->directories, g_steal_pointer(&directory));
    return !diag_failed(outputs->diag);
}

void outputs_delete(Outputs *outputs, const char *path)
{
    g_ptr_array_add(outputs->obsolete, g_strdup(path));
}

/* Why no output may be written to `path`, or NULL. */
static const char *outputs_protection(const Outputs *outputs, const char *path)
{
    struct stat status;
    if (outputs->inputs && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        file_tree_is_input(outputs->inputs, &status))
        return "an input";
    return protected_files_find(outputs->protected_files, path);
}

bool output_check_target(Output *output)
{
    Diagnostics *diag = output->outputs->diag;
    const char *reason = outputs_protection(output->outputs, output->target);
    if (reason)
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: this is %s, and is not replaced; give the output another name", output->path,
                  reason);
    output->replaces = !output->direct && g_file_test(output->target, G_FILE_TEST_EXISTS);
    if (!output->replaces)
        return !diag_failed(diag);
    if (g_file_test(output->target, G_FILE_TEST_IS_DIR))
        output_fail(output, EISDIR);
    else if (access(output->target, R_OK | W_OK) != 0)
        output_fail(output, errno);
    else if (!signature_matches(output->signature, output->target, output->compressed))
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: this file is not %s, and is not replaced; remove it, or give the output "
                  "another name",
                  output->path, output->signature->description);
    return !diag_failed(diag);
}

static bool output_check(Output *output)
{
    Diagnostics *diag = output->outputs->diag;
    if (g_hash_table_contains(output->outputs->targets, output->target))
        diag_fail(diag, T2P_ERROR_USAGE, "%s: two outputs have this name", output->path);
    if (output->compressed && !gzip_available())
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: this build lacks libdeflate; write to a pipe into gzip instead",
                  output->path);
    return output_check_target(output);
}

/* Call with the mutex held, so that nothing is created once the outputs are abandoned. */
static bool output_create(Output *output, const char *path)
{
    Outputs *outputs = output->outputs;
    g_autofree char *directory = g_path_get_dirname(output->target);
    return !diag_failed(outputs->diag) && (access(path, F_OK) == 0 || errno == ENOENT) &&
           (outputs_will_make(outputs, directory) || access(directory, F_OK) == 0) &&
           temp_file_create(&output->file);
}

static bool outputs_add(Outputs *outputs, Output *output, const char *path)
{
    /* Outside the mutex, since opening a FIFO waits for its reader. */
    if (output->direct)
        output->file.fd =
            path_is_stdout(path) ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    LOCK(&outputs->mutex);
    if (output->direct ? output->file.fd < 0 : !output_create(output, path))
        return false;
    if (outputs->transport && !output->direct)
        output->header = g_string_new(NULL);
    g_ptr_array_add(outputs->files, output);
    g_hash_table_add(outputs->targets, output->target);
    return true;
}

/* A block device holds someone's data, so it is refused like any other existing file. */
static bool is_direct(const char *path)
{
    struct stat status;
    return path_is_descriptor(path) || g_str_has_suffix(path, "/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode));
}

Output *outputs_open(Outputs *outputs, const char *path, const Signature *signature)
{
    g_autofree char *located = outputs_locate(outputs, path);
    if (strcmp(located, path) != 0 && !outputs_make_directory(outputs, "."))
        return NULL;
    char *target = path_resolve(path_is_stdout(path) ? "/dev/stdout" : located);
    Output *output = g_new(Output, 1);
    *output = (Output){
        .outputs = outputs,
        .path = g_strdup(path_is_stdout(path) ? "standard output" : located),
        .target = target,
        .signature = signature,
        .direct = is_direct(located),
        .compressed = path_has_suffix(path, ".gz"),
        .file = {.target = target, .fd = -1},
        .sequencer = SEQUENCER_INIT,
    };
    if (!outputs_are_owned(outputs)) {
        LOCK(&outputs->mutex);
        g_ptr_array_add(outputs->files, output);
        return output;
    }
    if (output_check(output) && outputs_add(outputs, output, located))
        return output;
    output_fail(output, errno);
    output_free(output);
    return NULL;
}

static void output_store(Output *output, const char *bytes, size_t size)
{
    bool stored =
        size == 0 || (output->direct   ? file_write(output->file.fd, bytes, size, FILE_POSITION)
                      : output->shared ? shared_output_append(output, bytes, size)
                                       : temp_file_write(&output->file, bytes, size));
    if (!stored)
        output_fail(output, errno);
}

void output_flush_header(Output *output)
{
    g_autoptr(GString) header = g_steal_pointer(&output->header);
    if (header && !diag_failed(output->outputs->diag))
        output_store(output, header->str, header->len);
}

/* The bytes to store for `text`: none after a failure. The caller frees `*allocated`. */
static const char *output_encode(const Output *output, const GString *text, size_t *size,
                                 char **allocated)
{
    *size = diag_failed(output->outputs->diag) ? 0 : text->len;
    if (output->compressed && *size > 0)
        return *allocated = gzip_member(text->str, size);
    return text->str;
}

/* Compresses `text`, enters the sequencer and writes. Compression comes first, so that threads
 * do it in parallel. The caller leaves the sequencer when the piece is complete. */
static void output_write_in_turn(Output *output, size_t ticket, const GString *text)
{
    size_t size;
    g_autofree char *allocated = NULL;
    const char *bytes = output_encode(output, text, &size, &allocated);
    sequencer_enter(&output->sequencer, ticket);
    if (output->batch) {
        g_string_append_len(output->batch, bytes, (gssize)size);
        return;
    }
    output_flush_header(output);
    output_store(output, bytes, size);
}

void output_write_part(Output *output, size_t ticket, GString *text)
{
    output_write_in_turn(output, ticket, text);
    g_string_truncate(text, 0);
}

void output_write(Output *output, size_t ticket, const GString *text)
{
    output_write_in_turn(output, ticket, text);
    sequencer_leave(&output->sequencer);
}

void output_append(Output *output, const GString *text)
{
    if (!outputs_are_owned(output->outputs))
        return;
    size_t size;
    g_autofree char *allocated = NULL;
    const char *bytes = output_encode(output, text, &size, &allocated);
    if (output->header)
        g_string_append_len(output->header, bytes, (gssize)size);
    else
        output_store(output, bytes, size);
}

void outputs_save(Outputs *outputs, const char *path, const Signature *signature,
                  const GString *text)
{
    Output *output = outputs_are_owned(outputs) ? outputs_open(outputs, path, signature) : NULL;
    if (!output)
        return;
    output_append(output, text);
    output_flush_header(output);
    LOCK(&outputs->mutex);
    if (!output->direct && !diag_failed(outputs->diag) && !temp_file_close(&output->file))
        output_fail(output, errno);
}
