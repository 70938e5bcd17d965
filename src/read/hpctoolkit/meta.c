/* Decodes the calling context tree of meta.db. Its pointers may lead anywhere in the file, so the
 * whole file is held in memory while it is read. */
#include <limits.h>

#include "read/hpctoolkit/database.h"
#include "read/hpctoolkit/placeholders.h"

#define META_MAX ((uint64_t)4 << 30)

enum { TREE_SECTION = 3, ENTRY_SIZE = 32, CONTEXT_SIZE = 32, EARLY_CONTEXT_SIZE = 24 };
enum { HAS_FUNCTION = 1, HAS_LINE = 2, HAS_ADDRESS = 4 };
enum { NESTED = 0 };
enum { FUNCTION = 0, INSTRUCTION = 3 };

/* Consecutive sibling contexts that have not been read yet. */
typedef struct {
    uint64_t at, end;
    uint32_t caller;
} HpcSiblings;

typedef struct {
    HpcTree *tree;
    HpcBytes bytes;
    GArray *pending;       /* HpcSiblings */
    uint64_t context_size; /* without its variable words */
    uint64_t id_count;     /* of the database, by cct.db */
    uint64_t foreign;      /* contexts whose ids are beyond that */
    Map names;             /* by offset */
    /* How many more bytes may be read. Only a corrupt file, whose strings or contexts overlap, can
     * use these up. */
    uint64_t string_room, context_room;
} HpcMeta;

/* Returns the string at `offset`, or NULL if it does not end within `max` bytes. */
static const char *string_at(HpcMeta *meta, uint64_t offset, uint64_t max)
{
    byte_cursor_seek(&meta->bytes.cursor, offset);
    size_t room = (size_t)MIN(byte_cursor_left(&meta->bytes.cursor), max);
    const char *string = (const char *)byte_cursor_take(&meta->bytes.cursor, room);
    if (string && memchr(string, '\0', room))
        return string;
    hpc_damage(&meta->bytes, offset, "a name does not fit in the file");
    return NULL;
}

static const Text *unknown_name(HpcMeta *meta)
{
    return hpc_tree_name(meta->tree, HPC_UNKNOWN_PROCEDURE);
}

static const Text *name_at(HpcMeta *meta, uint64_t offset)
{
    const Text *name = map_get(&meta->names, offset);
    if (name)
        return name;
    const char *string = string_at(meta, offset, meta->string_room);
    meta->string_room -= string ? strlen(string) : meta->bytes.cursor.offset - offset;
    name = string && *string ? hpc_tree_name(meta->tree, string) : unknown_name(meta);
    map_add(&meta->names, offset, (void *)name);
    return name;
}

/* Returns the pointer at `offset`, or 0 if it is null or leads out of the file. */
static uint64_t read_pointer(HpcMeta *meta, uint64_t offset)
{
    uint64_t pointer = hpc_number_at(&meta->bytes, offset, 8);
    if (!meta->bytes.cursor.failed && pointer < meta->bytes.source->size)
        return pointer;
    hpc_damage(&meta->bytes, offset, "a pointer leads out of the file");
    return 0;
}

/* Makes a name from the pointer to a module and the offset in it, which are stored at `at`. */
static const Text *address_at(HpcMeta *meta, uint64_t at)
{
    uint64_t module = read_pointer(meta, at);
    uint64_t offset = byte_cursor_number(&meta->bytes.cursor, 8);
    uint64_t path = module ? read_pointer(meta, module + 8) : 0;
    const char *string = path ? string_at(meta, path, PATH_MAX) : NULL;
    return string ? hpc_tree_address(meta->tree, string, offset) : unknown_name(meta);
}

static const Text *context_name(HpcMeta *meta, uint64_t flags, uint64_t words)
{
    uint64_t function = flags & HAS_FUNCTION ? read_pointer(meta, words) : 0;
    if (function) {
        uint64_t name = read_pointer(meta, function);
        return name ? name_at(meta, name) : address_at(meta, function + 8);
    }
    if (flags & HAS_ADDRESS)
        return address_at(meta,
                          words + (flags & HAS_FUNCTION ? 8 : 0) + (flags & HAS_LINE ? 16 : 0));
    return unknown_name(meta);
}

/* Binds the id of the entry or context at `at` to `frame`, and queues its children. */
static void add_context(HpcMeta *meta, uint64_t at, uint32_t frame)
{
    HpcBytes *bytes = &meta->bytes;
    uint64_t size = hpc_number_at(bytes, at, 8);
    uint64_t children = size ? read_pointer(meta, at + 8) : 0;
    uint32_t id = (uint32_t)hpc_number_at(bytes, at + 16, 4);
    meta->foreign += id >= meta->id_count;
    if (!hpc_tree_bind(meta->tree, id, frame)) {
        hpc_damage(bytes, at, "a context is in the tree twice");
        return;
    }
    if (children)
        g_array_append_vals(meta->pending,
                            &(HpcSiblings){.at = children,
                                           .end = children + MIN(size, bytes->source->size),
                                           .caller = frame},
                            1);
}

static void read_siblings(HpcMeta *meta, HpcSiblings siblings)
{
    HpcBytes *bytes = &meta->bytes;
    for (uint64_t at = siblings.at, size; at < siblings.end; at += size) {
        uint64_t flags = hpc_number_at(bytes, at + 20, 1);
        uint64_t relation = byte_cursor_number(&bytes->cursor, 1);
        uint64_t type = byte_cursor_number(&bytes->cursor, 1);
        size = meta->context_size + 8 * byte_cursor_number(&bytes->cursor, 1);
        if (at + size > MIN(siblings.end, bytes->source->size) || size > meta->context_room) {
            hpc_damage(bytes, at, "a context does not fit in its place");
            return;
        }
        meta->context_room -= size;
        uint32_t frame = siblings.caller;
        if (frame == HPC_ROOT && type == FUNCTION && flags == 0)
            frame = hpc_tree_call(meta->tree, frame, hpc_tree_name(meta->tree, HPC_PARTIAL_PATHS));
        else if (type == FUNCTION || (type == INSTRUCTION && relation != NESTED))
            frame = hpc_tree_call(meta->tree, frame,
                                  context_name(meta, flags, at + meta->context_size));
        add_context(meta, at, frame);
    }
}

/* Development versions until May 2022 also wrote version 4.0. Their tree has no entries: its
 * section starts with the size and the offset of the root contexts, and contexts are smaller. In
 * the released layout, the second word starts with the number of entries, 1 to 3, so it is never an
 * aligned offset. */
static bool read_early_roots(HpcMeta *meta, HpcSection section)
{
    uint64_t size = hpc_number_at(&meta->bytes, section.start, 8);
    uint64_t roots = byte_cursor_number(&meta->bytes.cursor, 8);
    if (roots % 8 != 0 || roots <= section.start || roots + size != section.start + section.size)
        return false;
    meta->context_size = EARLY_CONTEXT_SIZE;
    read_siblings(meta, (HpcSiblings){.at = roots, .end = roots + size, .caller = HPC_ROOT});
    return true;
}

static void read_entries(HpcMeta *meta, uint64_t section)
{
    HpcBytes *bytes = &meta->bytes;
    uint64_t at = read_pointer(meta, section);
    uint64_t count = byte_cursor_number(&bytes->cursor, 2);
    uint64_t stride = byte_cursor_number(&bytes->cursor, 1);
    if (at == 0)
        hpc_damage(bytes, section, "the context tree is missing");
    for (; at && count > 0; count--, at += stride) {
        if (stride < ENTRY_SIZE || at + stride > bytes->source->size) {
            hpc_damage(bytes, section, "a table does not fit in the file");
            return;
        }
        uint64_t name = read_pointer(meta, at + 24);
        add_context(
            meta, at,
            hpc_tree_call(meta->tree, HPC_ROOT, name ? name_at(meta, name) : unknown_name(meta)));
    }
}

/* cct.db has an entry for each context id. Returns their number, or UINT64_MAX if it is unknown. */
static uint64_t count_context_ids(const Source *cct_db)
{
    if (!cct_db)
        return UINT64_MAX;
    g_auto(HpcBytes) bytes = hpc_bytes_open(cct_db, G_LITTLE_ENDIAN, HPC_SMALL_BLOCK);
    HpcSection section = hpc_database_section(&bytes, "__ctx.db", 0);
    uint64_t count = hpc_number_at(&bytes, section.start + 8, 4);
    return bytes.damage || count == 0 ? UINT64_MAX : count;
}

void hpc_read_meta(HpcTree *tree, const Source *cct_db)
{
    const Source *source = tree->source;
    if (source->size >= MIN(META_MAX, SIZE_MAX / 2)) {
        diag_fail(source->diag, T2P_ERROR_FAILED, "%s: larger than 4 GiB, the limit",
                  source->input->path);
        return;
    }
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(HpcSiblings));
    HpcMeta meta = {.tree = tree,
                    .bytes = hpc_bytes_open(source, G_LITTLE_ENDIAN, (size_t)source->size),
                    .pending = pending,
                    .context_size = CONTEXT_SIZE,
                    .id_count = count_context_ids(cct_db),
                    .string_room = 2 * source->size,
                    .context_room = 2 * source->size};
    HpcSection section = hpc_database_section(&meta.bytes, "_meta.db", TREE_SECTION);
    hpc_check_zeros(&meta.bytes, 0, source->size);
    if (!read_early_roots(&meta, section))
        read_entries(&meta, section.start);
    while (pending->len > 0 && !diag_failed(source->diag)) {
        HpcSiblings siblings = g_array_index(pending, HpcSiblings, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        read_siblings(&meta, siblings);
    }
    /* A single wrong id is more likely to be corrupt. */
    if (meta.foreign > 1 && !meta.bytes.damage)
        diag_fail(source->diag, T2P_ERROR_FAILED,
                  "%s: it has contexts that %s lacks" HPC_DIFFERENT_RUNS, source->input->path,
                  cct_db->input->path);
    tree->damaged = meta.bytes.damage != NULL;
    hpc_bytes_clear(&meta.bytes);
    map_clear(&meta.names, NULL);
}
