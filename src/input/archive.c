#include "input/archive.h"

#include <string.h>

#include "input/stream.h"

enum { TAR_BLOCK_SIZE = 512, TAR_MAGIC_OFFSET = 257 };

bool archive_has_magic(const uint8_t *head, size_t length)
{
    return (length >= 4 && memcmp(head, "PK\3\4", 4) == 0) ||
           (length >= TAR_BLOCK_SIZE && memcmp(head + TAR_MAGIC_OFFSET, "ustar", 5) == 0);
}

void archive_contents_free(ArchiveContents *contents)
{
    g_ptr_array_unref(contents->members);
    g_free(contents->damage);
    g_free(contents);
}

#ifndef HAVE_LIBARCHIVE

ArchiveContents *archive_contents_read(const Input *input, FileTree *tree G_GNUC_UNUSED,
                                       Diagnostics *diag)
{
    g_autoptr(Stream) stream = stream_open(input, diag);
    uint8_t head[TAR_BLOCK_SIZE];
    if (stream && archive_has_magic(head, stream_read(stream, head, sizeof head)))
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: this build cannot read archives; extract it first, or build trace2paje "
                  "with libarchive",
                  input->path);
    return NULL;
}

#else

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "input/codec.h"
#include "util/memory.h"
#include "util/path.h"

/* Reads are small, so that little is wasted when skipping from one tar header to the next, and
 * little is read ahead of a damaged part. */
enum { READ_SIZE = 16 << 10, LINK_DEPTH_MAX = 40 };

typedef struct {
    const Input *input;
    FileTree *tree;
    Diagnostics *diag;
    Stream *stream;
    struct archive *archive;
    uint8_t buffer[READ_SIZE];
    uint64_t trailing_zeros; /* at the end of the bytes read so far */

    /* The keys are names in the archive, as absolute paths. */
    GHashTable *files; /* to Inputs that are not in the tree yet, and have no path */
    GHashTable *links; /* to the name of a symbolic link's target */
    const char *name;  /* of the member that is being extracted */
    char *damage;
} Extraction;

static la_ssize_t supply_bytes(struct archive *archive G_GNUC_UNUSED, void *data,
                               const void **buffer)
{
    Extraction *extraction = data;
    size_t count = stream_read(extraction->stream, extraction->buffer, READ_SIZE);
    extraction->trailing_zeros =
        count_trailing_zeros(extraction->trailing_zeros, extraction->buffer, count);
    *buffer = extraction->buffer;
    return diag_failed(extraction->diag) ? -1 : (la_ssize_t)count;
}

static la_int64_t seek(struct archive *archive G_GNUC_UNUSED, void *data, la_int64_t offset,
                       int whence)
{
    Extraction *extraction = data;
    uint64_t base = whence == SEEK_END   ? extraction->input->size
                    : whence == SEEK_CUR ? stream_tell(extraction->stream)
                                         : 0;
    stream_seek(extraction->stream, base + (uint64_t)offset);
    extraction->trailing_zeros = 0;
    return (la_int64_t)stream_tell(extraction->stream);
}

static la_int64_t skip(struct archive *archive, void *data, la_int64_t count)
{
    la_int64_t before = (la_int64_t)stream_tell(((Extraction *)data)->stream);
    return seek(archive, data, count, SEEK_CUR) - before;
}

static void note_error(Extraction *extraction)
{
    const char *text = archive_error_string(extraction->archive);
    g_autofree char *cause = g_strstrip(g_strdup(text ? text : "cut short"));
    if (archive_errno(extraction->archive) == ENOMEM)
        diag_fail(extraction->diag, T2P_ERROR_FAILED, "%s: %s", extraction->input->path, cause);
    if (extraction->damage)
        return;
    extraction->damage =
        extraction->name
            ? g_strdup_printf("cannot extract all of %s (%s)", extraction->name + 1, cause)
            : g_strdup_printf("the archive is cut short or corrupt (%s)", cause);
}

/* Reads in small pieces, because a libarchive call that fails drops what it had already copied. */
static size_t read_member(void *data, void *buffer, size_t size)
{
    Extraction *extraction = data;
    size_t done = 0;
    for (la_ssize_t count = 1; done < size && count > 0; done += (size_t)MAX(count, 0)) {
        count = archive_read_data(extraction->archive, (char *)buffer + done,
                                  MIN(size - done, TAR_BLOCK_SIZE));
        if (count < 0)
            note_error(extraction);
    }
    Input *outermost = (Input *)input_outermost(extraction->input);
    outermost->extracted += done;
    codec_check_ratio(outermost->size, outermost->extracted, outermost->path, extraction->diag);
    return done;
}

static bool is_tar(const Extraction *extraction)
{
    return (archive_format(extraction->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
}

static Input *extract_file(Extraction *extraction, struct archive_entry *entry, const char *name)
{
    const Input *input = extraction->input;
    Input *member = g_new0(Input, 1);
    if (is_tar(extraction) && !stream_is_compressed(extraction->stream) &&
        archive_entry_sparse_count(entry) == 0) {
        uint64_t offset = (uint64_t)archive_filter_bytes(extraction->archive, 0);
        member->spool = input->spool;
        member->start = input->start + (int64_t)offset;
        member->size = MIN((uint64_t)archive_entry_size(entry), input->size - offset);
        return member;
    }
    extraction->name = name;
    member->path = input->path;
    file_tree_spool(extraction->tree, member, read_member, extraction, extraction->diag);
    member->path = NULL;
    extraction->name = NULL;
    return member;
}

/* The absolute form of a name, in which ".." cannot leave the archive. */
static char *member_name(const char *name, const char *directory)
{
    g_autofree char *joined = g_build_filename(*name == '/' ? "/" : directory, name, NULL);
    return path_normalize(joined + strspn(joined, "/"), "/");
}

/* As with tar -x, a later entry replaces an earlier one of the same name. */
static void add_entry(Extraction *extraction, struct archive_entry *entry)
{
    if (!archive_entry_pathname(entry)) {
        note_error(extraction);
        return;
    }
    g_autofree char *name = member_name(archive_entry_pathname(entry), "/");
    const char *hard_link = archive_entry_hardlink(entry);
    const char *symbolic_link = archive_entry_symlink(entry);
    Input *file = NULL;
    if (hard_link) {
        g_autofree char *target = member_name(hard_link, "/");
        file = memory_copy(g_hash_table_lookup(extraction->files, target), sizeof *file);
        if (!file)
            g_hash_table_insert(extraction->links, g_strdup(name), g_steal_pointer(&target));
    } else if (symbolic_link) {
        g_autofree char *directory = g_path_get_dirname(name);
        g_hash_table_remove(extraction->files, name);
        g_hash_table_insert(extraction->links, g_strdup(name),
                            member_name(symbolic_link, directory));
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
        file = extract_file(extraction, entry, name);
    }
    if (file) {
        g_hash_table_remove(extraction->links, name);
        g_hash_table_insert(extraction->files, g_steal_pointer(&name), file);
    }
}

/* Reads all entries. Returns false if the first is not valid, so that this is not an archive. */
static bool read_entries(Extraction *extraction)
{
    struct archive *archive = extraction->archive;
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    /* Otherwise a page of zeros would silently end the archive. */
    archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
    if (!stream_is_compressed(extraction->stream))
        archive_read_set_seek_callback(archive, seek);
    if (archive_read_open2(archive, extraction, NULL, supply_bytes,
                           stream_is_compressed(extraction->stream) ? NULL : skip,
                           NULL) != ARCHIVE_OK)
        return false;

    bool any = false;
    for (int result = ARCHIVE_OK; result != ARCHIVE_EOF && result != ARCHIVE_FATAL;) {
        struct archive_entry *entry;
        result = archive_read_next_header(archive, &entry);
        bool has_entry = result == ARCHIVE_OK || result == ARCHIVE_WARN;
        any |= has_entry;
        if (!any || diag_failed(extraction->diag))
            break;
        if (has_entry)
            add_entry(extraction, entry);
        else if (result != ARCHIVE_EOF)
            note_error(extraction);
    }
    return any;
}

/* Returns a description of the damage, or NULL. Damage to the compression takes precedence,
 * because it would be the cause of any other. */
static char *check_end(Extraction *extraction)
{
    /* The checksum of the compression comes last. */
    while (stream_is_compressed(extraction->stream) &&
           stream_read(extraction->stream, extraction->buffer, READ_SIZE) > 0)
        continue;
    if (stream_damage(extraction->stream))
        return g_strdup(stream_damage(extraction->stream));
    if (!extraction->damage && is_tar(extraction) && extraction->trailing_zeros < TAR_BLOCK_SIZE)
        return g_strdup("the archive is cut short (its end marker is missing)");
    return g_strdup(extraction->damage);
}

/* Whether a member, or a directory that it is in, is litter. */
static bool member_is_litter(const char *name)
{
    g_auto(GStrv) components = g_strsplit(name + 1, "/", 0);
    for (char **component = components; *component; component++)
        if (path_is_litter(*component))
            return true;
    return false;
}

static bool is_named_after(const Input *archive, const char *name)
{
    g_autofree char *archive_name = g_path_get_basename(archive->path);
    g_autofree char *plain_archive = path_plain(archive_name);
    g_autofree char *plain_member = path_plain(strrchr(name, '/') + 1);
    return strcmp(plain_archive, plain_member) == 0;
}

static Input *add_member(const Extraction *extraction, const char *name, bool alone)
{
    const char *target = name;
    for (int i = 0; i < LINK_DEPTH_MAX && g_hash_table_contains(extraction->links, target); i++)
        target = g_hash_table_lookup(extraction->links, target);
    const Input *file = g_hash_table_lookup(extraction->files, target);
    Input member = {.path = g_strconcat(extraction->input->path, alone ? "" : name, NULL),
                    .size = file ? file->size : 0,
                    .spool = file ? file->spool : extraction->input->spool,
                    .start = file ? file->start : 0,
                    .archive = extraction->input};
    return file_tree_add(extraction->tree, &member);
}

static GPtrArray *add_members(const Extraction *extraction)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    GHashTable *tables[] = {extraction->files, extraction->links};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, tables[i]);
        for (void *name; g_hash_table_iter_next(&iterator, &name, NULL);)
            if (!member_is_litter(name))
                g_ptr_array_add(names, name);
    }
    bool alone = names->len == 1 && is_named_after(extraction->input, names->pdata[0]);
    GPtrArray *members = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(members, add_member(extraction, names->pdata[i], alone));
    g_ptr_array_sort(members, input_compare_paths);
    return members;
}

ArchiveContents *archive_contents_read(const Input *input, FileTree *tree, Diagnostics *diag)
{
    g_autoptr(Stream) stream = stream_open(input, diag);
    if (!stream)
        return NULL;
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) links = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Extraction extraction = {.input = input,
                             .tree = tree,
                             .diag = diag,
                             .stream = stream,
                             .archive = archive_read_new(),
                             .files = files,
                             .links = links};

    /* libarchive converts names to the locale's encoding, and drops those that it cannot hold. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    bool is_archive = read_entries(&extraction);
    uselocale(previous);
    if (utf8)
        freelocale(utf8);

    ArchiveContents *contents = NULL;
    if (is_archive) {
        contents = g_new(ArchiveContents, 1);
        *contents = (ArchiveContents){.members = add_members(&extraction),
                                      .damage = check_end(&extraction)};
    }
    archive_read_free(extraction.archive);
    g_free(extraction.damage);
    return contents;
}

#endif
