/* Gives the outputs their names, all or none. Whatever takes time or room is done first. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/claim.h"
#include "io/file.h"
#include "io/output_private.h"
#include "io/stale.h"

/* Adds the folders that were missing to `made`, parents first. */
static void make_folder(Report *report, const char *path, GPtrArray *made)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return;
    g_autofree char *parent = g_path_get_dirname(path);
    make_folder(report, parent, made);
    if (report_failed(report))
        return;
    if (mkdir(path, 0777) == 0)
        g_ptr_array_add(made, g_strdup(path));
    else if (errno != EEXIST)
        report_fail(report, T2P_ERROR_FAILED, "%s: cannot make this folder: %s", path,
                    g_strerror(errno));
}

/* Network file systems may report a full disk only on closing. */
static bool output_finish(Output *output, struct timespec *stamp)
{
    if (output->direct)
        return file_close(&output->draft.fd);
    return (!output->parked || output_unpark(output)) && draft_finish(&output->draft, stamp);
}

static GPtrArray *claim_folders(const Outputs *outputs)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < outputs->files->len; i++) {
        const Output *output = outputs->files->pdata[i];
        if (!output->direct)
            g_hash_table_add(folders, g_path_get_dirname(output->target));
    }
    guint count;
    g_autofree char **sorted = (char **)g_hash_table_get_keys_as_array(folders, &count);
    qsort(sorted, count, sizeof *sorted, path_compare);
    GPtrArray *claims = g_ptr_array_new_with_free_func((GDestroyNotify)claim_release);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(claims, claim_take(sorted[i], outputs->report));
    return claims;
}

/* Backwards, so that a file appears after the companions that were opened for it. */
static bool publish_all(const GPtrArray *files)
{
    for (guint i = files->len; i-- > 0;) {
        Output *output = files->pdata[i];
        if (output->direct || draft_publish(&output->draft))
            continue;
        output_fail(output, errno);
        while (++i < files->len)
            draft_retract(&((Output *)files->pdata[i])->draft);
        return false;
    }
    return true;
}

static bool publish_in_turn(const Outputs *outputs)
{
    g_autoptr(GPtrArray) claims G_GNUC_UNUSED = claim_folders(outputs);
    g_autoptr(GPtrArray) older = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < outputs->folders->len; i++)
        stale_find(outputs->folders->pdata[i], older);
    if (report_failed(outputs->report) || !publish_all(outputs->files))
        return false;
    for (guint i = 0; i < older->len; i++)
        if (!g_hash_table_contains(outputs->targets, older->pdata[i]))
            unlink(older->pdata[i]);
    return true;
}

static void discard_all(const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++)
        draft_discard(&((Output *)files->pdata[i])->draft);
}

void outputs_commit(Outputs *outputs)
{
    LOCK(&outputs->mutex);
    Report *report = outputs->report;
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < outputs->folders->len; i++)
        make_folder(report, outputs->folders->pdata[i], made);
    struct timespec stamp = {.tv_nsec = UTIME_NOW};
    for (guint i = 0; i < outputs->files->len && !report_failed(report); i++)
        if (!output_finish(outputs->files->pdata[i], &stamp))
            output_fail(outputs->files->pdata[i], errno);
    bool published = !report_failed(report) && publish_in_turn(outputs);
    discard_all(outputs->files);
    for (guint i = made->len; !published && i-- > 0;)
        rmdir(made->pdata[i]);
}

void outputs_abandon(Outputs *outputs)
{
    /* First, since it ends a commit's wait for its turn. */
    report_fail(outputs->report, T2P_ERROR_FAILED, "interrupted");
    LOCK(&outputs->mutex);
    discard_all(outputs->files);
}
