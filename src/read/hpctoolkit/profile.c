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

/* What the version does not tell of an 02.00 file. */
typedef struct {
    bool long_metrics, typed_nodes;
} Variant;

typedef struct {
    HpcBytes bytes;
    const HpcProfileVisitor *visitor;
    void *data;
    Variant variant;
    bool logical;      /* the epoch's nodes have two more fields */
    uint64_t footer;   /* or 0 if it is lost */
    GByteArray *reals; /* by metric: whether its values are doubles */
} Profile;

#define VISIT(profile, what, ...) \
    do { \
        if ((profile)->visitor->what && !(profile)->bytes.overrun) \
            (profile)->visitor->what((profile)->data, __VA_ARGS__); \
    } while (0)

static const HpcProfileVisitor nobody = {0};

static char *read_string(HpcBytes *bytes)
{
    uint64_t length = hpc_number(bytes, 4);
    size_t kept = (size_t)MIN(length, STRING_MAX);
    char *string = g_strndup(hpc_take(bytes, kept), kept);
    hpc_skip(bytes, length - kept);
    return string;
}

static void skip_string(HpcBytes *bytes)
{
    hpc_skip(bytes, hpc_number(bytes, 4));
}

static void read_pairs(Profile *profile)
{
    HpcBytes *bytes = &profile->bytes;
    for (uint64_t count = hpc_number(bytes, 4); count > 0 && !bytes->overrun; count--) {
        g_autofree char *key = read_string(bytes);
        g_autofree char *value = read_string(bytes);
        VISIT(profile, pair, key, value);
    }
}

static void read_metrics(Profile *profile)
{
    HpcBytes *bytes = &profile->bytes;
    g_byte_array_set_size(profile->reals, 0);
    for (uint64_t count = hpc_number(bytes, 4); count > 0 && !bytes->overrun; count--) {
        g_autofree char *name = read_string(bytes);
        skip_string(bytes); /* the description */
        hpc_skip(bytes, 2);
        uint8_t real = hpc_number(bytes, 1) == REAL_FORMAT;
        hpc_skip(bytes, 13 + 8); /* more flags, and the period */
        skip_string(bytes);      /* the formula */
        skip_string(bytes);      /* the format */
        hpc_skip(bytes, profile->variant.long_metrics ? 20 : 0);
        VISIT(profile, metric, profile->reals->len, name);
        g_byte_array_append(profile->reals, &real, 1);
    }
}

static void read_modules(Profile *profile)
{
    HpcBytes *bytes = &profile->bytes;
    for (uint64_t count = hpc_number(bytes, 4); count > 0 && !bytes->overrun; count--) {
        uint16_t id = (uint16_t)hpc_number(bytes, 2);
        g_autofree char *path = read_string(bytes);
        hpc_skip(bytes, 8);
        VISIT(profile, module, id, path);
    }
}

static void visit_value(Profile *profile, uint32_t node, uint32_t metric, uint64_t bits)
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

/* Up to its metrics or flags. */
static HpcNode read_node(Profile *profile)
{
    HpcBytes *bytes = &profile->bytes;
    HpcNode node = {.position = (int64_t)bytes->at};
    hpc_skip(bytes, profile->variant.typed_nodes ? 2 : 0);
    node.id = (uint32_t)hpc_number(bytes, 4);
    node.parent = (uint32_t)hpc_number(bytes, 4);
    hpc_skip(bytes, profile->logical ? 4 : 0);
    node.module = (uint16_t)hpc_number(bytes, 2);
    node.offset = hpc_number(bytes, 8);
    hpc_skip(bytes, profile->logical ? 16 : 0);
    return node;
}

/* Returns the number of nodes, which come next. */
static uint64_t read_epoch_tables(Profile *profile)
{
    HpcBytes *bytes = &profile->bytes;
    bytes->overrun |= !hpc_take_text(bytes, EPOCH_MAGIC);
    profile->logical = hpc_number(bytes, 8) & EPOCH_LOGICAL;
    hpc_skip(bytes, 8 + 4);
    if (profile->visitor->epoch && !bytes->overrun)
        profile->visitor->epoch(profile->data);
    read_pairs(profile);
    read_metrics(profile);
    read_modules(profile);
    return hpc_number(bytes, 8);
}

static void read_epoch(Profile *profile)
{
    HpcBytes *bytes = &profile->bytes;
    for (uint64_t count = read_epoch_tables(profile); count > 0 && !bytes->overrun; count--) {
        HpcNode node = read_node(profile);
        node.leaf = node.id > INT32_MAX;
        node.id = node.leaf ? -node.id : node.id;
        VISIT(profile, node, &node);
        if (!profile->visitor->value)
            hpc_skip(bytes, 8 * (uint64_t)profile->reals->len);
        for (uint32_t i = 0; profile->visitor->value && i < profile->reals->len; i++)
            visit_value(profile, node.id, i, hpc_number(bytes, 8));
    }
}

/* How well a variant suits the first epoch: it should end where the file or the epoch does, and
 * even in a file that is cut short it starts with a root. */
static int try_variant(Profile *profile, Variant variant, uint64_t start)
{
    HpcBytes *bytes = &profile->bytes;
    profile->variant = variant;
    hpc_seek(bytes, start);
    uint64_t count = read_epoch_tables(profile);
    if (count == 0 || bytes->overrun)
        return !bytes->overrun && hpc_left(bytes) == 0 ? 3 : 0;
    HpcNode root = read_node(profile);
    int score = !bytes->overrun && root.id != 0 && root.parent == 0;
    uint64_t size = bytes->at - (uint64_t)root.position + 8 * (uint64_t)profile->reals->len;
    if (bytes->overrun || count > bytes->source->size / size)
        return score;
    hpc_seek(bytes, (uint64_t)root.position + count * size);
    bool fits =
        bytes->at == bytes->source->size ? !bytes->overrun : hpc_take_text(bytes, EPOCH_MAGIC);
    return score + 2 * fits;
}

static void choose_variant(Profile *profile)
{
    static const Variant variants[] = {{true, false}, {false, false}, {true, true}, {false, true}};
    const HpcProfileVisitor *visitor = profile->visitor;
    uint64_t start = profile->bytes.at;
    size_t best = 0;
    int best_score = 0;
    profile->visitor = &nobody;
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        int score = try_variant(profile, variants[i], start);
        best = score > best_score ? i : best;
        best_score = MAX(score, best_score);
    }
    profile->visitor = visitor;
    profile->variant = variants[best];
    hpc_seek(&profile->bytes, start);
}

/* Without the footer, a section can only be found from the end of the one before. */
static void seek_section(Profile *profile, unsigned section)
{
    HpcBytes *bytes = &profile->bytes;
    if (bytes->overrun)
        hpc_damage(bytes, bytes->at, "the profile is cut short or corrupt");
    if (profile->footer)
        hpc_seek(bytes, hpc_number_at(bytes, profile->footer + 16 * (uint64_t)section, 8));
    else
        hpc_skip(bytes, -bytes->at % SECTION_ALIGNMENT);
}

static void read_identity(Profile *profile)
{
    HpcBytes *bytes = &profile->bytes;
    for (uint64_t count = hpc_number(bytes, 2); count > 0 && !bytes->overrun; count--) {
        uint64_t kind = hpc_number(bytes, 2) & KIND_MASK;
        uint64_t physical = hpc_number(bytes, 8);
        uint64_t logical = hpc_number(bytes, 8);
        VISIT(profile, identity, kind, logical, physical);
    }
}

/* The values lie end to end; then each node that has any says where its own begin. */
static void read_values(Profile *profile)
{
    HpcBytes *bytes = &profile->bytes;
    uint64_t count = hpc_number(bytes, 8);
    uint64_t nodes = hpc_number(bytes, 4);
    bytes->overrun |= count > hpc_left(bytes) / VALUE_SIZE;
    if (bytes->overrun)
        return;
    g_auto(HpcBytes) index = hpc_bytes_open(bytes->source, G_BIG_ENDIAN, HPC_WINDOW);
    uint32_t node = (uint32_t)hpc_number_at(&index, bytes->at + count * VALUE_SIZE, 4);
    for (uint64_t next = hpc_number(&index, 8); nodes > 0 && !index.overrun; nodes--) {
        uint32_t following = (uint32_t)hpc_number(&index, 4);
        for (uint64_t end = hpc_number(&index, 8); next < MIN(end, count); next++) {
            uint64_t bits = hpc_number(bytes, 8);
            visit_value(profile, node, (uint32_t)hpc_number(bytes, 2), bits);
        }
        node = following;
    }
    bytes->overrun |= index.overrun;
}

static void read_sections(Profile *profile)
{
    HpcBytes *bytes = &profile->bytes;
    if (profile->visitor->node) {
        seek_section(profile, SECTION_MODULES);
        read_modules(profile);
        seek_section(profile, SECTION_NODES);
        for (uint64_t count = hpc_number(bytes, 8); count > 0 && !bytes->overrun; count--) {
            HpcNode node = read_node(profile);
            VISIT(profile, node, &node);
            hpc_skip(bytes, 1);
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
    hpc_seek(&bytes, VERSION_OFFSET);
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
        uint64_t end = hpc_number(bytes, 8);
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
    g_auto(HpcBytes) bytes = hpc_bytes_open(source, G_BIG_ENDIAN, HPC_WINDOW);
    index.quiet = true;
    uint64_t footer = find_footer(&index);
    for (uint64_t section = 0; footer && section <= SECTION_VALUES; section++) {
        uint64_t start = hpc_number_at(&index, footer + 16 * section, 8);
        hpc_check_zeros(&bytes, start, hpc_number(&index, 8));
    }
    return !bytes.damage;
}

bool hpc_profile_read(const Source *source, const HpcProfileVisitor *visitor, void *data)
{
    unsigned version = hpc_profile_version(source);
    g_autoptr(GByteArray) reals = g_byte_array_new();
    Profile profile = {.bytes = hpc_bytes_open(source, G_BIG_ENDIAN, HPC_WINDOW),
                       .visitor = visitor,
                       .data = data,
                       .variant.long_metrics = true,
                       .reals = reals};
    HpcBytes *bytes = &profile.bytes;
    bytes->quiet = !visitor->node;
    if (version == 4)
        profile.footer = find_footer(bytes);
    hpc_seek(bytes, HEADER_SIZE);
    if (version == 0)
        hpc_damage(bytes, VERSION_OFFSET, "the header is cut short or corrupt");
    else
        read_pairs(&profile);
    if (version == 4) {
        read_sections(&profile);
    } else if (version != 0 && visitor->node && !bytes->overrun) {
        if (version == 2)
            choose_variant(&profile);
        do
            read_epoch(&profile);
        while (hpc_left(bytes) > 0);
    }
    if (bytes->overrun)
        hpc_damage(bytes, bytes->at, "the profile is cut short or corrupt");
    hpc_bytes_clear(bytes);
    return !bytes->damage;
}
