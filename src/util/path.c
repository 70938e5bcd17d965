#include "util/path.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LINKS_MAX = 40 };

bool path_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path);
    return length >= strlen(suffix) &&
           g_ascii_strcasecmp(path + length - strlen(suffix), suffix) == 0;
}

bool path_is_stdout(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool path_is_descriptor(const char *path)
{
    return path_is_stdout(path) || strcmp(path, "/dev/stderr") == 0 ||
           g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/self/fd/");
}

static char *path_real(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *directory = g_path_get_dirname(path);
    if (real || strcmp(directory, path) == 0)
        return path_normalize(real ? real : path, NULL);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *real_directory = path_real(directory);
    return path_normalize(name, real_directory);
}

char *path_resolve(const char *path)
{
    g_autofree char *current = g_strdup(path);
    char *link;
    for (int i = 0; i < LINKS_MAX && (link = g_file_read_link(current, NULL)); i++) {
        g_autofree char *directory = g_path_get_dirname(current);
        g_free(current);
        current =
            g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(directory, link, NULL);
        g_free(link);
    }
    return path_real(current);
}

char *path_existing(const char *path)
{
    struct stat status;
    g_autofree char *directory = g_path_get_dirname(path);
    if (lstat(path, &status) == 0 || strcmp(directory, path) == 0)
        return g_strdup(path);
    return path_existing(directory);
}

int path_compare(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

char *path_normalize(const char *path, const char *base)
{
    g_autofree char *current = base || *path == '/' ? NULL : g_get_current_dir();
    g_autofree char *whole = g_strconcat(*path == '/' ? ""
                                         : base       ? base
                                                      : current,
                                         "/", path, NULL);
    GString *normal = g_string_new(NULL);
    for (char *rest = whole, *name; (name = strsep(&rest, "/"));) {
        if (strcmp(name, "..") == 0 && normal->len > 0)
            g_string_truncate(normal, (gsize)(strrchr(normal->str, '/') - normal->str));
        else if (*name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            g_string_append(g_string_append_c(normal, '/'), name);
    }
    return g_string_free(normal->len ? normal : g_string_append_c(normal, '/'), FALSE);
}
