#include "input/file_tree.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "input/archive.h"
#include "input/directory.h"
#include "util/file.h"
#include "util/lock.h"
#include "util/path.h"

enum { COPY_SIZE = 256 << 10 };

static const char *const compression_suffixes[] = {".gz",  ".zst",  ".xz",   ".bz2",
                                                   ".lz4", ".lzma", ".zstd", NULL};

static const char *const archive_suffixes[] = {
    ".zip", ".tar", ".tgz", ".txz", ".tbz2", ".tar.gz", ".tar.zst", ".tar.xz", ".tar.bz2", NULL};

static const char *const litter_patterns[] = {
    /* macOS and Windows */
    "._*", ".DS_Store", "__MACOSX", ".AppleDouble", ".Spotlight-V100", ".fseventsd",
    ".TemporaryItems", "Thumbs.db", "desktop.ini", "*:Zone.Identifier", "$RECYCLE.BIN",
    "System Volume Information",
    /* Editors and version control */
    "*~", ".*.sw[a-p]", "*.swp", "#*#", ".#*", ".ipynb_checkpoints", ".git", ".hg", ".svn",
    /* File systems and file managers */
    "lost+found", ".nfs[0-9a-fA-F]*", ".fuse_hidden*", ".smbdelete*", ".snap", ".snapshot",
    ".snapshots", ".zfs", ".Trash", ".Trash-*", ".Trashes", "@eaDir",
    /* Outputs that are not complete yet */
    ".trace2paje-*"};

struct FileTree {
    pthread_mutex_t mutex;
    char *working_directory;
    GPtrArray *all;
    GHashTable *by_path;    /* absolute path to Input */
    GHashTable *listings;   /* absolute path of a directory in an archive to a GPtrArray of names */
    GHashTable *identities; /* of the inputs on disk */
    GHashTable *member_names;     /* the last components of the paths of all members of archives */
    GHashTable *partial_archives; /* absolute paths */
    unsigned next_order;

    pthread_mutex_t unpack_mutex; /* taken before the other two */

    pthread_mutex_t spool_mutex;
    const char *tmpdir;
    int spool;
    int64_t spool_size;
};

static void input_free(void *data)
{
    g_free(((Input *)data)->path);
    g_free(data);
}

FileTree *file_tree_new(const char *tmpdir)
{
    FileTree *tree = g_new(FileTree, 1);
    *tree = (FileTree){
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .working_directory = g_get_current_dir(),
        .all = g_ptr_array_new_with_free_func(input_free),
        .by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .listings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                          (GDestroyNotify)g_ptr_array_unref),
        .identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .member_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .partial_archives = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .unpack_mutex = PTHREAD_MUTEX_INITIALIZER,
        .spool_mutex = PTHREAD_MUTEX_INITIALIZER,
        .tmpdir = tmpdir,
        .spool = -1,
    };
    return tree;
}

void file_tree_free(FileTree *tree)
{
    file_close(&tree->spool);
    g_hash_table_unref(tree->partial_archives);
    g_hash_table_unref(tree->member_names);
    g_hash_table_unref(tree->identities);
    g_hash_table_unref(tree->listings);
    g_hash_table_unref(tree->by_path);
    g_ptr_array_unref(tree->all);
    g_free(tree->working_directory);
    g_free(tree);
}

char *path_plain(const char *path)
{
    char *plain = g_strdup(path);
    for (char *dot; (dot = strrchr(plain, '.')); *dot = '\0')
        if (!g_strv_contains(compression_suffixes, dot) && !g_strv_contains(archive_suffixes, dot))
            break;
    return plain;
}

bool path_is_archive(const char *path)
{
    for (const char *const *suffix = archive_suffixes; *suffix; suffix++)
        if (g_str_has_suffix(path, *suffix))
            return true;
    return false;
}

bool path_is_litter(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    for (size_t i = 0; i < G_N_ELEMENTS(litter_patterns); i++)
        if (fnmatch(litter_patterns[i], name, 0) == 0)
            return true;
    return false;
}

static void add_to_listing(FileTree *tree, const char *absolute)
{
    g_autofree char *directory = g_path_get_dirname(absolute);
    GPtrArray *names = g_hash_table_lookup(tree->listings, directory);
    if (!names) {
        names = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(tree->listings, g_steal_pointer(&directory), names);
    }
    char *name = g_path_get_basename(absolute);
    g_ptr_array_add(names, name);
    g_hash_table_add(tree->member_names, path_plain(name));
}

/* The caller holds the mutex. */
static Input *add_locked(FileTree *tree, const Input *input)
{
    Input *added = g_new(Input, 1);
    memcpy(added, input, sizeof *added);
    added->order = INPUT_UNNUMBERED;
    g_ptr_array_add(tree->all, added);
    char *absolute = path_normalize(input->path, tree->working_directory);
    if (input->archive && !input_is_packed_alone(input))
        add_to_listing(tree, absolute);
    g_hash_table_insert(tree->by_path, absolute, added);
    return added;
}

Input *file_tree_add(FileTree *tree, const Input *input)
{
    LOCK(&tree->mutex);
    return add_locked(tree, input);
}

static char *identity_of(uint64_t device, uint64_t inode)
{
    return g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, device, inode);
}

void file_tree_mark_input(FileTree *tree, const Input *input)
{
    LOCK(&tree->mutex);
    input = input_outermost(input);
    if (input->inode != 0)
        g_hash_table_add(tree->identities, identity_of(input->device, input->inode));
}

bool file_tree_is_input(FileTree *tree, const struct stat *status)
{
    LOCK(&tree->mutex);
    g_autofree char *identity = identity_of(status->st_dev, status->st_ino);
    return g_hash_table_contains(tree->identities, identity);
}

void file_tree_mark_partial_archive(FileTree *tree, const Input *archive)
{
    LOCK(&tree->mutex);
    g_hash_table_add(tree->partial_archives,
                     path_normalize(archive->path, tree->working_directory));
}

void file_tree_number(FileTree *tree, Input *input)
{
    LOCK(&tree->mutex);
    if (input->order == INPUT_UNNUMBERED)
        input->order = tree->next_order++;
}

static bool is_absent(int error)
{
    return error == ENOENT || error == ENOTDIR || error == ELOOP || error == ENAMETOOLONG;
}

static Input *find_exact(FileTree *tree, const char *path, Diagnostics *diag)
{
    LOCK(&tree->mutex);
    g_autofree char *absolute = path_normalize(path, tree->working_directory);
    Input *known = g_hash_table_lookup(tree->by_path, absolute);
    struct stat status;
    if (known)
        return known;
    if (stat(path, &status) != 0) {
        if (!is_absent(errno))
            diag_fail(diag, T2P_ERROR_FAILED, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (!S_ISREG(status.st_mode))
        return NULL;
    return add_locked(tree, &(Input){.path = g_strdup(path),
                                     .size = (uint64_t)status.st_size,
                                     .spool = -1,
                                     .device = status.st_dev,
                                     .inode = status.st_ino});
}

/* Returns the file that is packed alone in the archive `path`, or NULL. An empty archive stands
 * for an empty file. */
static Input *find_packed(FileTree *tree, const char *path, Diagnostics *diag)
{
    LOCK(&tree->unpack_mutex);
    Input *file = find_exact(tree, path, diag);
    if (!file || file->size == 0 || input_is_packed_alone(file))
        return file;
    g_autoptr(ArchiveContents) contents = archive_contents_read(file, tree, diag);
    Location location = input_location(file, NO_OFFSET);
    if (!contents || contents->damage)
        diag_add(diag, DIAG_DAMAGE, &location, "%s",
                 contents ? contents->damage : "not an archive that can be read");
    file = find_exact(tree, path, diag);
    return input_is_packed_alone(file) ? file : NULL;
}

static Input *find_any_form(FileTree *tree, const char *path, Diagnostics *diag)
{
    Input *found = path_is_archive(path) ? find_packed(tree, path, diag) : NULL;
    found = found ? found : find_exact(tree, path, diag);
    const char *const *const lists[] = {compression_suffixes, archive_suffixes};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const char *const *suffix = lists[i]; *suffix && !(found && found->size); suffix++) {
            g_autofree char *name = g_strconcat(path, *suffix, NULL);
            Input *form = lists[i] == archive_suffixes ? find_packed(tree, name, diag)
                                                       : find_exact(tree, name, diag);
            if (form && (!found || form->size > 0))
                found = form;
        }
    }
    return found;
}

/* The path with the same last component beside the partial archive that `path` leads into. Returns
 * NULL if there is no such archive, or if any archive has a member of that name. */
static char *path_beside_archive(FileTree *tree, const char *path)
{
    LOCK(&tree->mutex);
    g_autofree char *name = g_path_get_basename(path);
    if (g_hash_table_contains(tree->member_names, name))
        return NULL;
    g_autofree char *outer = path_normalize(path, tree->working_directory);
    for (char *slash; (slash = strrchr(outer, '/'));) {
        bool is_archive = g_hash_table_contains(tree->partial_archives, outer);
        *slash = '\0';
        if (is_archive)
            return g_strconcat(outer, "/", name, NULL);
    }
    return NULL;
}

const Input *file_tree_find(FileTree *tree, const char *path, Diagnostics *diag)
{
    Input *found = find_any_form(tree, path, diag);
    g_autofree char *beside = found ? NULL : path_beside_archive(tree, path);
    if (beside)
        found = find_any_form(tree, beside, diag);
    if (found) {
        file_tree_number(tree, found);
        file_tree_mark_input(tree, found);
    }
    return found;
}

GPtrArray *file_tree_list(FileTree *tree, const char *directory, Diagnostics *diag)
{
    LOCK(&tree->mutex);
    g_autofree char *absolute = path_normalize(directory, tree->working_directory);
    GPtrArray *members = g_hash_table_lookup(tree->listings, absolute);
    g_autoptr(GPtrArray) names = members ? g_ptr_array_ref(members) : directory_read(directory);
    if (!names && !is_absent(errno))
        diag_fail(diag, T2P_ERROR_FAILED, "%s: %s", directory, g_strerror(errno));

    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *name = path_plain(names->pdata[i]);
        if (!path_is_litter(name) && g_hash_table_add(listed, g_strdup(name)))
            g_ptr_array_add(paths, g_build_filename(directory, name, NULL));
    }
    g_ptr_array_sort(paths, path_compare);
    return paths;
}

void file_tree_spool(FileTree *tree, Input *to, ReadFunction read, void *data, Diagnostics *diag)
{
    g_autofree char *buffer = g_malloc(COPY_SIZE);
    LOCK(&tree->spool_mutex);
    if (tree->spool < 0)
        tree->spool = file_scratch(tree->tmpdir);
    int error = tree->spool < 0 ? errno : 0;
    int64_t start = tree->spool_size;
    for (size_t count = COPY_SIZE; count == COPY_SIZE && !error && !diag_failed(diag);) {
        count = read(data, buffer, COPY_SIZE);
        if (!file_write(tree->spool, buffer, count, tree->spool_size))
            error = errno;
        tree->spool_size += (int64_t)count;
    }
    if (error)
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: cannot make a temporary copy in %s: %s; name another directory with "
                  "--tmpdir",
                  to->path, tree->tmpdir, g_strerror(error));
    to->spool = tree->spool;
    to->start = start;
    to->size = (uint64_t)(tree->spool_size - start);
}
