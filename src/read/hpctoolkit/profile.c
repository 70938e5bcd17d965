#include "read/hpctoolkit/profile.h"

#include <inttypes.h>
#include <string.h>

#include "read/hpctoolkit/bytes.h"

#define EPOCH_MAGIC "EPOCH___"
#define FOOTER_MAGIC "HPCRUNsm"

enum { VERSION_OFFSET = 18, HEADER_SIZE = 24, FOOTER_SIZE = 112, SECTION_ALIGNMENT = 1024 };
enum { STRING_MAX = 16 << 10, KIND_MASK = 0x3fff, REAL_FORMAT = 2, EPOCH_LOGICAL = 1 };
enum { SECTION_MODULES = 1, SECTION_NODES, SECTION_METRICS, SECTION_VALUES = 5 };
enum { VALUE_SIZE = 10 };

/* Files of version 02.00 come in several layouts, which their headers do not tell apart. */
typedef struct {
    bool long_metrics, typed_nodes;
} HpcProfileVariant;

typedef struct {
    HpcBytes bytes;
    const HpcProfileVisitor *visitor;
    void *data;
    HpcProfileVariant variant;
    bool logical;      /* the epoch's nodes have two more fields */
    uint64_t footer;   /* or 0 if it is lost */
    GByteArray *reals; /* by metric: whether its values are doubles */
} HpcProfileDecoder;

#define VISIT(profile, what, ...) \
    do { \
        if ((profile)->visitor->what && !(profile)->bytes.cursor.failed) \
            (profile)->visitor->what((profile)->data, __VA_ARGS__); \
    } while (0)

static const HpcProfileVisitor empty_visitor = {0};

static char *read_string(ByteCursor *cursor)
{
    uint64_t length = byte_cursor_number(cursor, 4);
    size_t kept = (size_t)MIN(length, STRING_MAX);
    char *string = g_strndup((const char *)byte_cursor_take(cursor, kept), kept);
    byte_cursor_skip(cursor, length - kept);
    return string;
}

static void skip_string(ByteCursor *cursor)
{
    byte_cursor_skip(cursor, byte_cursor_number(cursor, 4));
}

static void read_pairs(HpcProfileDecoder *profile)
{
    ByteCursor *cursor = &profile->bytes.cursor;
    for (uint64_t count = byte_cursor_number(cursor, 4); count > 0 && !cursor->failed; count--) {
        g_autofree char *key = read_string(cursor);
        g_autofree char *value = read_string(cursor);
        VISIT(profile, pair, key, value);
    }
}

static void read_metrics(HpcProfileDecoder *profile)
{
    ByteCursor *cursor = &profile->bytes.cursor;
    g_byte_array_set_size(profile->reals, 0);
    for (uint64_t count = byte_cursor_number(cursor, 4); count > 0 && !cursor->failed; count--) {
        g_autofree char *name = read_string(cursor);
        skip_string(cursor); /* the description */
        byte_cursor_skip(cursor, 2);
        uint8_t real = byte_cursor_number(cursor, 1) == REAL_FORMAT;
        byte_cursor_skip(cursor, 13 + 8); /* more flags, and the period */
        skip_string(cursor);              /* the formula */
        skip_string(cursor);              /* the format */
        byte_cursor_skip(cursor, profile->variant.long_metrics ? 20 : 0);
        VISIT(profile, metric, profile->reals->len, name);
        g_byte_array_append(profile->reals, &real, 1);
    }
}

static void read_modules(HpcProfileDecoder *profile)
{
    ByteCursor *cursor = &profile->bytes.cursor;
    for (uint64_t count = byte_cursor_number(cursor, 4); count > 0 && !cursor->failed; count--) {
        uint16_t id = (uint16_t)byte_cursor_number(cursor, 2);
        g_autofree char *path = read_string(cursor);
        byte_cursor_skip(cursor, 8);
        VISIT(profile, module, id, path);
    }
}

static void visit_value(HpcProfileDecoder *profile, uint32_t node, uint32_t metric, uint64_t bits)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (bits == 0)
        return;
    if (metric < profile->reals->len && profile->reals->data[metric])
        hpc_real_text(text, bits);
    else
        g_snprintf(text, sizeof text, "%" PRIu64, bits);
    VISIT(profile, value, node, metric, text);
}

/* Reads a node, and stops before its metrics or flags. */
static HpcNode read_node(HpcProfileDecoder *profile)
{
    ByteCursor *cursor = &profile->bytes.cursor;
    HpcNode node = {.position = (int64_t)cursor->offset};
    byte_cursor_skip(cursor, profile->variant.typed_nodes ? 2 : 0);
    node.id = (uint32_t)byte_cursor_number(cursor, 4);
    node.parent = (uint32_t)byte_cursor_number(cursor, 4);
    byte_cursor_skip(cursor, profile->logical ? 4 : 0);
    node.module = (uint16_t)byte_cursor_number(cursor, 2);
    node.offset = byte_cursor_number(cursor, 8);
    byte_cursor_skip(cursor, profile->logical ? 16 : 0);
    return node;
}

/* Returns the number of nodes, which come next. */
static uint64_t read_epoch_tables(HpcProfileDecoder *profile)
{
    HpcBytes *bytes = &profile->bytes;
    bytes->cursor.failed |= !hpc_take_text(bytes, EPOCH_MAGIC);
    profile->logical = byte_cursor_number(&bytes->cursor, 8) & EPOCH_LOGICAL;
    byte_cursor_skip(&bytes->cursor, 8 + 4);
    if (profile->visitor->epoch && !bytes->cursor.failed)
        profile->visitor->epoch(profile->data);
    read_pairs(profile);
    read_metrics(profile);
    read_modules(profile);
    return byte_cursor_number(&bytes->cursor, 8);
}

static void read_epoch(HpcProfileDecoder *profile)
{
    ByteCursor *cursor = &profile->bytes.cursor;
    for (uint64_t count = read_epoch_tables(profile); count > 0 && !cursor->failed; count--) {
        HpcNode node = read_node(profile);
        node.leaf = node.id > INT32_MAX;
        node.id = node.leaf ? -node.id : node.id;
        VISIT(profile, node, &node);
        if (!profile->visitor->value)
            byte_cursor_skip(cursor, 8 * (uint64_t)profile->reals->len);
        for (uint32_t i = 0; profile->visitor->value && i < profile->reals->len; i++)
            visit_value(profile, node.id, i, byte_cursor_number(cursor, 8));
    }
}

/* Returns a score for how well a variant decodes the first epoch. The epoch should end at the end
 * of the file or at the next epoch, and should start with a root node even if the file is cut
 * short. */
static int try_variant(HpcProfileDecoder *profile, HpcProfileVariant variant, uint64_t start)
{
    HpcBytes *bytes = &profile->bytes;
    profile->variant = variant;
    byte_cursor_seek(&bytes->cursor, start);
    uint64_t count = read_epoch_tables(profile);
    if (count == 0 || bytes->cursor.failed)
        return !bytes->cursor.failed && byte_cursor_left(&bytes->cursor) == 0 ? 3 : 0;
    HpcNode root = read_node(profile);
    int score = !bytes->cursor.failed && root.id != 0 && root.parent == 0;
    uint64_t size =
        bytes->cursor.offset - (uint64_t)root.position + 8 * (uint64_t)profile->reals->len;
    if (bytes->cursor.failed || count > bytes->source->size / size)
        return score;
    byte_cursor_seek(&bytes->cursor, (uint64_t)root.position + count * size);
    bool fits = bytes->cursor.offset == bytes->source->size ? !bytes->cursor.failed
                                                            : hpc_take_text(bytes, EPOCH_MAGIC);
    return score + 2 * fits;
}

static void choose_variant(HpcProfileDecoder *profile)
{
    static const HpcProfileVariant variants[] = {{.long_metrics = true, .typed_nodes = false},
                                                 {.long_metrics = false, .typed_nodes = false},
                                                 {.long_metrics = true, .typed_nodes = true},
                                                 {.long_metrics = false, .typed_nodes = true}};
    const HpcProfileVisitor *visitor = profile->visitor;
    uint64_t start = profile->bytes.cursor.offset;
    size_t best = 0;
    int best_score = 0;
    profile->visitor = &empty_visitor;
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        int score = try_variant(profile, variants[i], start);
        best = score > best_score ? i : best;
        best_score = MAX(score, best_score);
    }
    profile->visitor = visitor;
    profile->variant = variants[best];
    byte_cursor_seek(&profile->bytes.cursor, start);
}

/* Without the footer, a section can only be found from the end of the one before. */
static void seek_section(HpcProfileDecoder *profile, unsigned section)
{
    HpcBytes *bytes = &profile->bytes;
    if (bytes->cursor.failed)
        hpc_damage(bytes, bytes->cursor.offset, "the profile is cut short or corrupt");
    if (profile->footer)
        byte_cursor_seek(&bytes->cursor,
                         hpc_number_at(bytes, profile->footer + 16 * (uint64_t)section, 8));
    else
        byte_cursor_skip(&bytes->cursor, -bytes->cursor.offset % SECTION_ALIGNMENT);
}

static void read_identity(HpcProfileDecoder *profile)
{
    ByteCursor *cursor = &profile->bytes.cursor;
    for (uint64_t count = byte_cursor_number(cursor, 2); count > 0 && !cursor->failed; count--) {
        uint64_t kind = byte_cursor_number(cursor, 2) & KIND_MASK;
        uint64_t physical = byte_cursor_number(cursor, 8);
        uint64_t logical = byte_cursor_number(cursor, 8);
        VISIT(profile, identity, kind, logical, physical);
    }
}

/* All the values come first. An index follows, which gives the first value of each node that has
 * any. */
static void read_values(HpcProfileDecoder *profile)
{
    HpcBytes *bytes = &profile->bytes;
    uint64_t count = byte_cursor_number(&bytes->cursor, 8);
    uint64_t nodes = byte_cursor_number(&bytes->cursor, 4);
    bytes->cursor.failed |= count > byte_cursor_left(&bytes->cursor) / VALUE_SIZE;
    if (bytes->cursor.failed)
        return;
    g_auto(HpcBytes) index = hpc_bytes_open(bytes->source, G_BIG_ENDIAN, HPC_BLOCK);
    uint32_t node = (uint32_t)hpc_number_at(&index, bytes->cursor.offset + count * VALUE_SIZE, 4);
    for (uint64_t next = byte_cursor_number(&index.cursor, 8); nodes > 0 && !index.cursor.failed;
         nodes--) {
        uint32_t following = (uint32_t)byte_cursor_number(&index.cursor, 4);
        for (uint64_t end = byte_cursor_number(&index.cursor, 8); next < MIN(end, count); next++) {
            uint64_t bits = byte_cursor_number(&bytes->cursor, 8);
            visit_value(profile, node, (uint32_t)byte_cursor_number(&bytes->cursor, 2), bits);
        }
        node = following;
    }
    bytes->cursor.failed |= index.cursor.failed;
}

static void read_sections(HpcProfileDecoder *profile)
{
    ByteCursor *cursor = &profile->bytes.cursor;
    if (profile->visitor->node) {
        seek_section(profile, SECTION_MODULES);
        read_modules(profile);
        seek_section(profile, SECTION_NODES);
        for (uint64_t count = byte_cursor_number(cursor, 8); count > 0 && !cursor->failed;
             count--) {
            HpcNode node = read_node(profile);
            VISIT(profile, node, &node);
            byte_cursor_skip(cursor, 1);
        }
    }
    if (profile->visitor->metric) {
        seek_section(profile, SECTION_METRICS);
        read_metrics(profile);
    }
    if (profile->visitor->identity && profile->footer) {
        seek_section(profile, SECTION_VALUES);
        read_identity(profile);
        if (profile->visitor->value)
            read_values(profile);
    }
}

unsigned hpc_profile_version(const Source *source)
{
    g_auto(HpcBytes) bytes = hpc_bytes_open(source, G_BIG_ENDIAN, HEADER_SIZE);
    char version[HPC_VERSION_SIZE];
    byte_cursor_seek(&bytes.cursor, VERSION_OFFSET);
    if (!hpc_take_version(&bytes, version))
        return 0;
    if (version[0] == '0' && version[1] >= '2' && version[1] <= '4' && !strcmp(version + 2, ".00"))
        return (unsigned)(version[1] - '0');
    diag_fail(source->diag, T2P_ERROR_FAILED,
              "%s: an HPCToolkit profile of version %s; this program reads 02.00, 03.00 and "
              "04.00, and the databases that hpcprof makes",
              source->input->path, version);
    return 0;
}

/* The offset of the footer of an 04.00 file, or 0 if it is damaged. Development versions of 2020
 * and 2021 also wrote 04.00, with a shorter footer or with nodes that lack their flags. */
static uint64_t find_footer(HpcBytes *bytes)
{
    enum { FOOTER_SIZE_2020 = 56, FOOTER_SIZE_2021 = 96, NODE_SIZE_2021 = 18 };
    const Source *source = bytes->source;
    if (!hpc_check_ending(bytes, FOOTER_MAGIC))
        return 0;
    uint64_t footer = hpc_number_at(bytes, source->size - 16, 8);
    uint64_t size = source->size - footer;
    bool development = size == FOOTER_SIZE_2020 || size == FOOTER_SIZE_2021;
    if (size == FOOTER_SIZE) {
        uint64_t start = hpc_number_at(bytes, footer + 16 * (uint64_t)SECTION_NODES, 8);
        uint64_t end = byte_cursor_number(&bytes->cursor, 8);
        uint64_t count = hpc_number_at(bytes, start, 8);
        development = count > 0 && end - start == 8 + count * NODE_SIZE_2021;
    }
    if (development)
        diag_fail(source->diag, T2P_ERROR_FAILED,
                  "%s: an HPCToolkit profile of a development version of 04.00, which this "
                  "program does not read; record again with a released hpcrun",
                  source->input->path);
    else if (size != FOOTER_SIZE)
        hpc_damage(bytes, source->size - 16, "the footer is corrupt");
    return size == FOOTER_SIZE && !development ? footer : 0;
}

bool hpc_profile_check_zeros(const Source *source)
{
    if (hpc_profile_version(source) != 4)
        return true;
    g_auto(HpcBytes) index = hpc_bytes_open(source, G_BIG_ENDIAN, FOOTER_SIZE);
    g_auto(HpcBytes) bytes = hpc_bytes_open(source, G_BIG_ENDIAN, HPC_BLOCK);
    index.quiet = true;
    uint64_t footer = find_footer(&index);
    for (uint64_t section = 0; footer && section <= SECTION_VALUES; section++) {
        uint64_t start = hpc_number_at(&index, footer + 16 * section, 8);
        hpc_check_zeros(&bytes, start, byte_cursor_number(&index.cursor, 8));
    }
    return !bytes.damage;
}

bool hpc_profile_read(const Source *source, const HpcProfileVisitor *visitor, void *data)
{
    unsigned version = hpc_profile_version(source);
    g_autoptr(GByteArray) reals = g_byte_array_new();
    HpcProfileDecoder profile = {.bytes = hpc_bytes_open(source, G_BIG_ENDIAN, HPC_BLOCK),
                                 .visitor = visitor,
                                 .data = data,
                                 .variant.long_metrics = true,
                                 .reals = reals};
    HpcBytes *bytes = &profile.bytes;
    bytes->quiet = !visitor->node;
    if (version == 4)
        profile.footer = find_footer(bytes);
    byte_cursor_seek(&bytes->cursor, HEADER_SIZE);
    if (version == 0)
        hpc_damage(bytes, VERSION_OFFSET, "the header is cut short or corrupt");
    else
        read_pairs(&profile);
    if (version == 4) {
        read_sections(&profile);
    } else if (version != 0 && visitor->node && !bytes->cursor.failed) {
        if (version == 2)
            choose_variant(&profile);
        do
            read_epoch(&profile);
        while (byte_cursor_left(&bytes->cursor) > 0);
    }
    if (bytes->cursor.failed)
        hpc_damage(bytes, bytes->cursor.offset, "the profile is cut short or corrupt");
    hpc_bytes_clear(bytes);
    return !bytes->damage;
}
