/* Renames the temporary files to their targets. Everything that can be expected to fail is done
 * before the first older file is replaced. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/output_private.h"
#include "util/file.h"

/* Adds the directories that were missing to `created`, parents first. */
static void make_directory(Diagnostics *diag, const char *path, GPtrArray *created)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return;
    g_autofree char *parent = g_path_get_dirname(path);
    make_directory(diag, parent, created);
    if (diag_failed(diag))
        return;
    if (mkdir(path, 0777) == 0)
        g_ptr_array_add(created, g_strdup(path));
    else if (errno != EEXIST)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: cannot make this directory: %s", path,
                  g_strerror(errno));
}

/* The target is checked again, since during the conversion a file may have appeared there, or a
 * reader may have found that it is a side input. */
static void output_close(Output *output)
{
    output_flush_header(output);
    if (!(output->direct ? file_close(&output->file.fd) : temp_file_close(&output->file)))
        output_fail(output, errno);
    output_check_target(output);
}

/* Renames the outputs that replace a file, or those that do not. It goes backwards, so that a trace
 * appears after the companion files that were opened for it. */
static void rename_outputs(const Outputs *outputs, bool replacing, GPtrArray *created)
{
    for (guint i = outputs->files->len; i-- > 0 && !diag_failed(outputs->diag);) {
        Output *output = outputs->files->pdata[i];
        if (output->direct || output->replaces != replacing)
            continue;
        output->exchanged = replacing && temp_file_exchange(&output->file);
        if (!output->exchanged && !temp_file_rename(&output->file))
            output_fail(output, errno);
        else if (!replacing)
            g_ptr_array_add(created, g_strdup(output->target));
    }
}

static void restore_older_files(const Outputs *outputs)
{
    for (guint i = 0; i < outputs->files->len; i++) {
        Output *output = outputs->files->pdata[i];
        /* If this fails, the older file keeps the hidden name rather than being removed. */
        if (output->exchanged && !temp_file_exchange(&output->file))
            g_clear_pointer(&output->file.path, g_free);
    }
}

static void protect_outputs(const Outputs *outputs)
{
    for (guint i = 0; i < outputs->files->len; i++) {
        const Output *output = outputs->files->pdata[i];
        if (!output->direct)
            protected_files_add(outputs->protected_files, output->target,
                                "the output of another input of this batch");
    }
}

void outputs_remove_temp_files(const Outputs *outputs)
{
    for (guint i = 0; i < outputs->files->len; i++)
        temp_file_remove(&((Output *)outputs->files->pdata[i])->file);
}

void outputs_commit(Outputs *outputs)
{
    LOCK(&outputs->mutex);
    Diagnostics *diag = outputs->diag;
    g_autoptr(GPtrArray) created = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < outputs->directories->len; i++)
        make_directory(diag, outputs->directories->pdata[i], created);
    for (guint i = 0; i < outputs->files->len && !diag_failed(diag); i++)
        output_close(outputs->files->pdata[i]);
    /* New files are renamed first: that can fail for lack of space in the directory, and can be
     * undone on any file system. */
    rename_outputs(outputs, false, created);
    rename_outputs(outputs, true, created);
    if (diag_failed(diag))
        restore_older_files(outputs);
    outputs_remove_temp_files(outputs);
    if (diag_failed(diag)) {
        for (guint i = created->len; i-- > 0;)
            remove(created->pdata[i]);
        return;
    }
    protect_outputs(outputs);
    for (guint i = 0; i < outputs->obsolete->len; i++)
        if (!protected_files_find(outputs->protected_files, outputs->obsolete->pdata[i]))
            unlink(outputs->obsolete->pdata[i]);
}

/* The mutex makes this wait for a commit in progress, which must not stop between two renames. */
void outputs_abandon(Outputs *outputs)
{
    LOCK(&outputs->mutex);
    diag_fail(outputs->diag, T2P_ERROR_FAILED, "interrupted");
    outputs_remove_temp_files(outputs);
}
