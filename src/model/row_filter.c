#include "model/row_filter.h"
#include "util/memory.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

enum { EXAMPLES_MAX = 12 };

static bool has_patterns(const T2pOptions *options)
{
    return options->rows && *options->rows;
}

/* Tries an exact match before the glob, because a name such as "sh [42]" is meant literally. */
static gboolean name_matches(const void *name, const void *pattern)
{
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

/* A pattern may also be PARENT/NAME, which is how some outputs distinguish rows of one name. */
static gboolean container_matches(const void *data, const void *pattern)
{
    const Container *container = data;
    g_autoptr(GString) path = g_string_new(container->name);
    while (!name_matches(path->str, pattern)) {
        container = container->parent;
        if (!container || !strchr(pattern, '/'))
            return FALSE;
        g_string_prepend(g_string_prepend_c(path, '/'), container->name);
    }
    return TRUE;
}

static bool any_pattern(const T2pOptions *options, GEqualFunc matches, const void *item)
{
    for (char **pattern = options->rows; pattern && *pattern; pattern++)
        if (matches(item, *pattern))
            return true;
    return !has_patterns(options);
}

bool row_filter_is_set(const T2pOptions *options)
{
    return has_patterns(options) || options->tid_count > 0;
}

bool row_filter_keeps_name(const T2pOptions *options, const char *name)
{
    return any_pattern(options, name_matches, name);
}

bool row_filter_keeps_thread(const T2pOptions *options, int64_t tid)
{
    for (size_t i = 0; i < options->tid_count; i++)
        if (options->tids[i] == tid)
            return true;
    return options->tid_count == 0;
}

bool row_filter_keeps(const T2pOptions *options, const Container *container)
{
    bool named = false;
    bool numbered = options->tid_count == 0;
    for (; container; container = container->parent) {
        named = named || any_pattern(options, container_matches, container);
        numbered =
            numbered || (container->has_tid && row_filter_keeps_thread(options, container->tid));
    }
    return named && numbered;
}

static int name_compare(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* Lists some of `names` for a message, sampled evenly so that the various kinds of row appear. */
static char *examples(GPtrArray *names)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    ptr_array_append(sorted, names);
    g_ptr_array_sort(sorted, name_compare);
    size_t count = MIN(sorted->len, EXAMPLES_MAX);
    GString *text = g_string_new(count ? "there are " : "there are none");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               (const char *)sorted->pdata[i * sorted->len / count]);
    if (count < sorted->len)
        g_string_append_printf(text, " and %zu more", sorted->len - count);
    return g_string_free(text, FALSE);
}

static void check_patterns(const T2pOptions *options, GEqualFunc matches, GPtrArray *items,
                           GPtrArray *names, const char *path, Diagnostics *diag)
{
    for (char **pattern = options->rows; pattern && *pattern; pattern++) {
        if (g_ptr_array_find_with_equal_func(items, *pattern, matches, NULL))
            continue;
        g_autofree char *known = examples(names);
        diag_fail(diag, T2P_ERROR_FAILED, "%s: no row matches \"%s\"; %s", path, *pattern, known);
    }
}

void row_filter_check_names(const T2pOptions *options, GPtrArray *names, const char *path,
                            Diagnostics *diag)
{
    check_patterns(options, name_matches, names, names, path, diag);
}

static void check_options(const T2pOptions *options, const Schema *schema, const char *path)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) tids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < schema->containers->len; i++) {
        Container *container = schema->containers->pdata[i];
        g_ptr_array_add(names, (char *)container->name);
        if (container->has_tid && g_hash_table_add(seen, &container->tid))
            g_ptr_array_add(tids, g_strdup_printf("%" PRId64, container->tid));
    }
    check_patterns(options, container_matches, schema->containers, names, path, schema->diag);
    for (size_t i = 0; i < options->tid_count; i++) {
        if (g_hash_table_contains(seen, &options->tids[i]))
            continue;
        g_autofree char *known = examples(tids);
        diag_fail(schema->diag, T2P_ERROR_FAILED, "%s: no thread has the number %" PRId64 "; %s",
                  path, options->tids[i], known);
    }
}

static void unhide(Container *container)
{
    for (; container && container->hidden; container = container->parent)
        container->hidden = false;
}

void row_filter_prune(const T2pOptions *options, Schema *schema, const char *path)
{
    check_options(options, schema, path);
    GPtrArray *containers = schema->containers;
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (guint i = 0; i < containers->len; i++) {
        Container *container = containers->pdata[i];
        container->hidden = !row_filter_keeps(options, container);
        container->linked &= !container->hidden;
        if (!container->hidden)
            g_ptr_array_add(wanted, container);
    }
    for (guint i = 0; i < schema->tracks->len; i++) {
        Track *track = schema->tracks->pdata[i];
        track->used &= !track->container->hidden;
    }
    for (guint i = 0; i < wanted->len; i++)
        unhide(((Container *)wanted->pdata[i])->parent);
    if (wanted->len == 0)
        diag_fail(schema->diag, T2P_ERROR_FAILED, "%s: no row matches both --rows and --tid", path);
}

void row_filter_restore_track(Track *track)
{
    track->used = true;
    unhide(track->container);
}
