#include "input/directory.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "util/path.h"

static int is_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

GPtrArray *directory_read(const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_entry, NULL);
    if (count < 0)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++) {
        g_ptr_array_add(names, g_strdup(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    g_ptr_array_sort(names, path_compare);
    return names;
}
