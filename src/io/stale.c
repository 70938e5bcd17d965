#include "io/stale.h"

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

static bool has_date(const char *path, struct timespec date)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_mtim.tv_sec == date.tv_sec && status.st_mtim.tv_nsec == date.tv_nsec;
}

/* A copy of a whole folder may give all its files one date, so the date alone is not enough. Views
 * that Paraver saves have banners. */
static bool is_own_view(const char *path)
{
    g_autofree char *text = NULL;
    return g_str_has_suffix(path, ".cfg") && g_file_get_contents(path, &text, NULL, NULL) &&
           g_str_has_prefix(text, "#ParaverCFG\n") && !strstr(text, "\n####");
}

static void find_views(const char *folder, struct timespec date, GPtrArray *found)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (has_date(path, date) && is_own_view(path))
            g_ptr_array_add(found, g_steal_pointer(&path));
        else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            find_views(path, date, found);
    }
}

static void find_sheets(const char *stem, struct timespec date, GPtrArray *found)
{
    static const char *const sheets[] = {".cpu", ".nosv-breakdown", ".nanos6-breakdown",
                                         ".openmp-breakdown"};
    static const char *const suffixes[] = {".prv", ".prv.gz", ".pcf", ".row"};
    for (size_t i = 0; i < G_N_ELEMENTS(sheets); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(suffixes); j++) {
            g_autofree char *path = g_strconcat(stem, sheets[i], suffixes[j], NULL);
            if (has_date(path, date))
                g_ptr_array_add(found, g_steal_pointer(&path));
        }
    }
}

void stale_find(const char *folder, GPtrArray *found)
{
    if (!g_str_has_suffix(folder, ".cfg"))
        return;
    g_autofree char *stem = g_strndup(folder, strlen(folder) - strlen(".cfg"));
    g_autofree char *labels = g_strconcat(stem, ".pcf", NULL);
    struct stat older;
    if (stat(labels, &older) != 0)
        return;
    find_views(folder, older.st_mtim, found);
    find_sheets(stem, older.st_mtim, found);
}
