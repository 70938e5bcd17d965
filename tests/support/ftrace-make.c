/* Writes a Linux trace.dat to standard output, for tests. Events come from standard input, as in
 *
 *     1500 0 7 sched_wakeup "a name" 8 1
 *
 * that is: time, CPU or INSTANCE/CPU, pid with an h in an interrupt, name, and the fields in the
 * order of `kinds`. A last field without a size takes a string, or words of 32 bits. Three names
 * are not events: "lost" with a count or 0, "discarded", and "stamp" for an absolute time. */
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_ZSTD
#include <zstd.h>
#endif
#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

enum { BUFFERS = 2, CPUS = 4, CHUNK_PAGES = 3, STEP_BITS = 27 };

static struct {
    int version, page_size, spoil;
    gboolean big_endian, narrow, old;
    char *packing, *clock, *machine, *date, *without;
    char *host, *release, *offset, *stop, *shift, *instance_clock;
    char *states; /* the print format of sched_switch: see state_formats */
    int id;
    int multiplier; /* of cycles, in 1024ths of a nanosecond */
} settings = {.version = 6,
              .page_size = 4096,
              .packing = "none",
              .clock = "local",
              .machine = "x86_64",
              .host = "box",
              .release = "6.1.0"};

/* A field is a letter for its type, and its name. */
static const struct {
    const char *system, *name, *fields;
} kinds[] = {
    {.system = "ftrace", .name = "print", .fields = "Lip Tbuf"},
    {.system = "ftrace", .name = "bprint", .fields = "Lip Pfmt Wbuf"},
    {.system = "ftrace", .name = "funcgraph_entry", .fields = "Lfunc idepth"},
    {.system = "ftrace", .name = "funcgraph_exit", .fields = "Lfunc idepth"},
    {.system = "sched",
     .name = "sched_switch",
     .fields = "cprev_comm iprev_pid lprev_state cnext_comm inext_pid"},
    {.system = "sched", .name = "sched_waking", .fields = "ccomm ipid itarget_cpu"},
    {.system = "sched", .name = "sched_wakeup", .fields = "ccomm ipid itarget_cpu"},
    {.system = "task", .name = "task_rename", .fields = "ipid cnewcomm"},
    {.system = "irq", .name = "irq_handler_entry", .fields = "iirq sname"},
    {.system = "irq", .name = "irq_handler_exit", .fields = "iirq"},
    {.system = "irq", .name = "softirq_entry", .fields = "uvec"},
    {.system = "irq", .name = "softirq_exit", .fields = "uvec"},
    {.system = "irq_vectors", .name = "local_timer_entry", .fields = "ivector"},
    {.system = "irq_vectors", .name = "local_timer_exit", .fields = "ivector"},
    {.system = "power", .name = "cpu_frequency", .fields = "ustate ucpu_id"},
    {.system = "power", .name = "cpu_idle", .fields = "ustate ucpu_id"},
    {.system = "raw_syscalls", .name = "sys_enter", .fields = "lid"},
    {.system = "raw_syscalls", .name = "sys_exit", .fields = "lid"},
    {.system = "syscalls", .name = "sys_enter_read", .fields = "i__syscall_nr"},
    {.system = "syscalls", .name = "sys_exit_read", .fields = "i__syscall_nr"},
    {.system = "test", .name = "other", .fields = "inumber stext rmore Uuser aaddress"},
    {.system = "sched", .name = "sched_process_exec", .fields = "ipid iold_pid"},
    {.system = "sched", .name = "sched_process_exit", .fields = "ipid"},
    {.system = "syscalls", .name = "sys_enter_rt_sigreturn", .fields = "i__syscall_nr"},
    {.system = "dpu", .name = "tracing_mark_write", .fields = "itype ipid sname ivalue"},
    {.system = "mdss", .name = "mdp_tracing_mark_write", .fields = "ipid strace_name itrace_begin"},
    {.system = "mdss", .name = "mdp_trace_counter", .fields = "ipid scounter_name ivalue"},
    {.system = "camera", .name = "text_tracing_mark_write", .fields = "stext"},
    {.system = "ftrace", .name = "bputs", .fields = "Lip Pstr"},
};

static const struct {
    char letter;
    const char *before, *after;
    int size; /* -1 for a long */
    int is_signed;
} types[] = {
    {.letter = 'i', .before = "int", .after = "", .size = 4, .is_signed = 1},
    {.letter = 'u', .before = "unsigned int", .after = "", .size = 4, .is_signed = 0},
    {.letter = 'l', .before = "long", .after = "", .size = -1, .is_signed = 1},
    {.letter = 'L', .before = "unsigned long", .after = "", .size = -1, .is_signed = 0},
    {.letter = 'P', .before = "const char *", .after = "", .size = -1, .is_signed = 0},
    {.letter = 'U',
     .before = "const char __attribute__((user)) *",
     .after = "",
     .size = -1,
     .is_signed = 0},
    {.letter = 'a',
     .before = "__u8",
     .after = "[sizeof(struct in_addr)]",
     .size = 4,
     .is_signed = 0},
    {.letter = 'c', .before = "char", .after = "[16]", .size = 16, .is_signed = 1},
    {.letter = 's', .before = "__data_loc char[]", .after = "", .size = 4, .is_signed = 1},
    {.letter = 'r', .before = "__rel_loc char[]", .after = "", .size = 4, .is_signed = 1},
    {.letter = 'T', .before = "char", .after = "[]", .size = 0, .is_signed = 1},
    {.letter = 'W', .before = "u32", .after = "[]", .size = 0, .is_signed = 0},
};

typedef struct {
    GString *pages;
    size_t page; /* the offset of the open page */
    uint64_t time;
    int64_t lost; /* before the open page: a count, 0 if unknown, or -1 for none */
    gboolean open;
} FtraceRing;

static FtraceRing rings[BUFFERS][CPUS];
static char *instance;

static size_t long_size(void)
{
    return settings.narrow ? 4 : 8;
}

static void set_number(GString *out, size_t offset, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++)
        out->str[offset + i] = (char)(number >> 8 * (settings.big_endian ? size - 1 - i : i));
}

/* Returns the offset of the number. */
static size_t add_number(GString *out, uint64_t number, size_t size)
{
    size_t offset = out->len;
    set_number(g_string_set_size(out, offset + size), offset, number, size);
    return offset;
}

static void add_string(GString *out, const char *string)
{
    g_string_append_len(out, string, (gssize)strlen(string) + 1);
}

static void add_bytes(GString *out, const GString *bytes)
{
    g_string_append_len(out, bytes->str, (gssize)bytes->len);
}

static void add_text(GString *out, const char *text, size_t length_size)
{
    add_number(out, strlen(text), length_size);
    g_string_append(out, text);
}

static void align(GString *out, size_t unit)
{
    while (out->len % unit)
        g_string_append_c(out, '\0');
}

static size_t type_of(const char *field, size_t *size)
{
    size_t i = 0;
    while (types[i].letter != *field)
        i++;
    *size = types[i].size < 0 ? long_size() : (size_t)types[i].size;
    return i;
}

/* An old kernel has other ids and offsets. */
static size_t id_of(size_t kind)
{
    return settings.old ? 500 - kind : 1 + kind;
}

static size_t fields_start(void)
{
    return settings.old ? 12 : 8;
}

#define LETTERS_SINCE_4_14 \
    "\"%s%s\", __print_flags(REC->prev_state & 0xff, \"|\", { 0x01, \"S\" }, { 0x02, \"D\" }, " \
    "{ 0x04, \"T\" }, { 0x08, \"t\" }, { 0x10, \"X\" }, { 0x20, \"Z\" }, { 0x40, \"P\" }, " \
    "{ 0x80, \"I\" })"

/* The print formats of sched_switch, by the release that introduced them. */
static const char *const state_formats[][2] = {
    {"4.8",
     "\"%s%s\", __print_flags(REC->prev_state & (4096-1), \"|\", { 1, \"S\"} , { 2, \"D\" }, "
     "{ 4, \"T\" }, { 8, \"t\" }, { 16, \"Z\" }, { 32, \"X\" }, { 64, \"x\" }, { 128, \"K\" }, "
     "{ 256, \"W\" }, { 512, \"P\" }, { 1024, \"N\" }), REC->prev_state & 4096 ? \"+\" : \"\""},
    {"4.14", LETTERS_SINCE_4_14 ", REC->prev_state & 0x1000 ? \"+\" : \"\""},
    {"4.15", LETTERS_SINCE_4_14 ", REC->prev_state & ((0x007f + 1) << 1) ? \"+\" : \"\""},
};

static const char *print_format(const char *name)
{
    if (g_str_has_prefix(name, "softirq"))
        return settings.old ? "\"%s\", __print_symbolic(REC->vec, { HI_SOFTIRQ, \"HI\" }, "
                              "{ TIMER_SOFTIRQ, \"TIMER\" })"
                            : "\"%s\", __print_symbolic(REC->vec, { 0, \"HI\" }, { 1, \"TIMER\" })";
    if (strcmp(name, "sched_switch") != 0)
        return "\"\"";
    for (size_t i = 0; i < G_N_ELEMENTS(state_formats); i++)
        if (g_strcmp0(settings.states, state_formats[i][0]) == 0)
            return state_formats[i][1];
    return settings.old ? "\"%s\", __print_flags(REC->prev_state & (1024-1), \"|\", { 1, \"S\"} , "
                          "{ 2, \"D\" }, { 4, \"T\" }, { 64, \"x\" }, { 128, \"K\" })"
                        : "\"%s\", __print_flags(REC->prev_state & 0xff, \"|\", { 0x01, \"S\" }, "
                          "{ 0x02, \"D\" }, { 0x04, \"T\" }, { 0x20, \"Z\" }, { 0x80, \"I\" })";
}

static void add_description(GString *out, size_t kind)
{
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean hidden = g_strcmp0(kinds[kind].name, settings.without) == 0;
    g_string_printf(text,
                    "name: %s\nID: %zu\nformat:\n"
                    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
                    "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
                    "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
                    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n",
                    hidden ? "unused" : kinds[kind].name, hidden ? 999 : id_of(kind));
    g_auto(GStrv) fields = g_strsplit(kinds[kind].fields, " ", 0);
    for (size_t i = 0, offset = fields_start(), size; fields[i]; i++, offset += size) {
        size_t type = type_of(fields[i], &size);
        g_string_append_printf(text, "\tfield:%s %s%s;\toffset:%zu;\tsize:%zu;\tsigned:%d;\n",
                               types[type].before, fields[i] + 1, types[type].after, offset, size,
                               types[type].is_signed);
    }
    g_string_append_printf(text, "\nprint fmt: %s\n", print_format(kinds[kind].name));
    add_text(out, text->str, 8);
}

static GString *make_event(char **words)
{
    size_t kind = 0;
    while (strcmp(kinds[kind].name, words[3]) != 0)
        g_assert(++kind < G_N_ELEMENTS(kinds));
    GString *out = g_string_new(NULL);
    add_number(out, id_of(kind), 2);
    add_number(out, strchr(words[2], 'h') ? 8 : 0, 1);
    add_number(out, 0, 1);
    add_number(out, strtoull(words[2], NULL, 10), 4);
    add_number(out, 0, fields_start() - out->len);
    g_auto(GStrv) fields = g_strsplit(kinds[kind].fields, " ", 0);
    g_assert(g_strv_length(words + 4) >= g_strv_length(fields));
    size_t offsets[8] = {0};
    for (size_t i = 0, size; fields[i]; i++) {
        g_autofree char *text = g_strcompress(words[4 + i]);
        type_of(fields[i], &size);
        offsets[i] = out->len;
        if (*fields[i] == 'c')
            strncpy(g_string_set_size(out, out->len + size)->str + offsets[i], text, size);
        else if (*fields[i] == 'T')
            add_string(out, text);
        else
            add_number(out, strtoull(text, NULL, 0), size);
        for (char **word = words + 4 + i; *fields[i] == 'W' && *word; word++)
            add_number(out, strtoull(*word, NULL, 0), 4);
    }
    for (size_t i = 0; fields[i]; i++) {
        if (*fields[i] != 's' && *fields[i] != 'r')
            continue;
        g_autofree char *text = g_strcompress(words[4 + i]);
        size_t start = out->len - (*fields[i] == 'r' ? offsets[i] + 4 : 0);
        set_number(out, offsets[i], (strlen(text) + 1) << 16 | start, 4);
        add_string(out, text);
    }
    align(out, 4);
    return out;
}

static void close_page(FtraceRing *ring)
{
    if (!ring->open)
        return;
    uint64_t commit = ring->pages->len - ring->page - 8 - long_size();
    if (ring->lost >= 0)
        commit |= ~(uint64_t)0 << (ring->lost ? 30 : 31);
    set_number(ring->pages, ring->page + 8, commit, long_size());
    if (ring->lost > 0)
        add_number(ring->pages, (uint64_t)ring->lost, long_size());
    align(ring->pages, (size_t)settings.page_size);
    ring->open = FALSE;
    ring->lost = -1;
}

static void add_head(FtraceRing *ring, uint64_t kind, uint64_t step)
{
    step &= (1 << STEP_BITS) - 1;
    add_number(ring->pages, settings.big_endian ? kind << STEP_BITS | step : step << 5 | kind, 4);
}

/* Makes room for `size` bytes. Returns the part of the time step that the entry must hold. */
static uint64_t advance(FtraceRing *ring, uint64_t time, size_t size)
{
    if (ring->pages->len - ring->page + size + 32 > (size_t)settings.page_size)
        close_page(ring);
    if (!ring->open) {
        ring->page = add_number(ring->pages, ring->time = time, 8);
        add_number(ring->pages, 0, long_size());
        ring->open = TRUE;
    }
    uint64_t step = time - ring->time;
    ring->time = time;
    if (step >> STEP_BITS == 0)
        return step;
    add_head(ring, 30, step);
    add_number(ring->pages, step >> STEP_BITS, 4);
    return 0;
}

static void take_line(char **words)
{
    uint64_t time = strtoull(words[0], NULL, 0);
    char *slash = strchr(words[1], '/');
    if (slash && !instance)
        instance = g_strndup(words[1], (size_t)(slash - words[1]));
    FtraceRing *ring =
        &rings[slash != NULL][strtoul(slash ? slash + 1 : words[1], NULL, 10) % CPUS];
    if (strcmp(words[3], "lost") == 0) {
        close_page(ring);
        ring->lost = strtoll(words[4], NULL, 10);
    } else if (strcmp(words[3], "discarded") == 0) {
        add_head(ring, 29, advance(ring, time, 12));
        add_number(ring->pages, 8, 4);
        add_number(ring->pages, UINT32_MAX, 4);
    } else if (strcmp(words[3], "stamp") == 0) {
        advance(ring, time, 8);
        add_head(ring, 31, time);
        add_number(ring->pages, time >> STEP_BITS, 4);
    } else {
        g_autoptr(GString) event = make_event(words);
        uint64_t step = advance(ring, time, event->len);
        add_head(ring, event->len > 112 ? 0 : event->len / 4, step);
        if (event->len > 112)
            add_number(ring->pages, event->len + 4, 4);
        add_bytes(ring->pages, event);
    }
}

static void add_block(GString *out, unsigned id)
{
    g_autofree char *page =
        g_strdup_printf("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                        "\tfield: local_t commit;\toffset:8;\tsize:%zu;\tsigned:1;\n"
                        "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                        "\tfield: char data;\toffset:%zu;\tsize:%zu;\tsigned:1;\n",
                        long_size(), 8 + long_size(), (size_t)settings.page_size - 8 - long_size());
    if (id == 16) {
        add_string(out, "header_page");
        add_text(out, page, 8);
        add_string(out, "header_event");
        add_text(out, "# compressed entry header\n", 8);
    } else if (id == 17 || id == 18) {
        size_t position = add_number(out, 0, 4);
        for (size_t kind = 0, count = 0; kind < G_N_ELEMENTS(kinds); kind++) {
            if ((strcmp(kinds[kind].system, "ftrace") == 0) != (id == 17))
                continue;
            if (id == 18) {
                add_string(out, kinds[kind].system);
                add_number(out, 1, 4);
            }
            add_description(out, kind);
            set_number(out, position, ++count, 4);
        }
    } else if (id == 19) {
        add_text(out, "c0002000 t inner\t[module]\nc0001000 T outer\nc0003000 t writer\n", 4);
    } else if (id == 20) {
        add_text(out,
                 "0xc0100000 : \"%d%% \\\"%-4x\\\" %05u %s %llu\\n\"\n"
                 "0xc0100100 : \"B|%d|frame %d\\n\"\n0xc0100200 : \"E\\n\"\n",
                 4);
    } else {
        add_text(out, "7 seven\n8 eight\n", 8);
    }
}

static gboolean is_compressed(void)
{
    return strcmp(settings.packing, "none") != 0;
}

static void add_compressed(GString *out, const char *plain G_GNUC_UNUSED, size_t size)
{
    size_t room = 2 * size + 1024;
    size_t count = 0;
    g_autofree char *compressed = g_malloc(room);
#ifdef HAVE_ZSTD
    if (strcmp(settings.packing, "zstd") == 0)
        count = ZSTD_compress(compressed, room, plain, size, 1);
#endif
#ifdef HAVE_LIBDEFLATE
    struct libdeflate_compressor *state = libdeflate_alloc_compressor(1);
    if (strcmp(settings.packing, "zlib") == 0)
        count = libdeflate_zlib_compress(state, plain, size, compressed, room);
    libdeflate_free_compressor(state);
#endif
    add_number(out, count, 4);
    add_number(out, size, 4);
    g_string_append_len(out, compressed, (gssize)count);
}

/* Writes a CPU's data, and puts its offset and size into `table` at `position`. */
static void add_ring(GString *out, const FtraceRing *ring, GString *table, size_t position)
{
    size_t chunk = CHUNK_PAGES * (size_t)settings.page_size;
    size_t size = ring->pages->len;
    align(out, (size_t)settings.page_size);
    set_number(table, position, out->len, 8);
    if (is_compressed() && size > 0)
        add_number(out, (size + chunk - 1) / chunk, 4);
    size_t start = out->len;
    for (size_t done = 0; is_compressed() && done < size; done += chunk)
        add_compressed(out, ring->pages->str + done, MIN(chunk, size - done));
    if (!is_compressed())
        add_bytes(out, ring->pages);
    set_number(table, position + 8, out->len - start, 8);
}

static void add_text_option(GString *out, unsigned id, const char *text)
{
    add_number(out, id, 2);
    add_number(out, strlen(text) + 1, 4);
    add_string(out, text);
}

/* The setting is the option's numbers in order: the host's trace id, the flags, the count of CPUs,
 * for each CPU a count and so many times, offsets and scaling ratios, and then any fraction
 * bits. */
static void add_time_shift(GString *out)
{
    g_auto(GStrv) words = g_strsplit(settings.shift, " ", 0);
    add_number(out, 12, 2);
    size_t length = add_number(out, 0, 4);
    uint64_t cpus = strtoull(words[2], NULL, 0);
    for (size_t i = 0, next_count = 3; words[i]; i++) {
        uint64_t number = strtoull(words[i], NULL, 0);
        bool is_count = i == next_count && cpus > 0;
        add_number(out, number, is_count || i == 1 || i == 2 ? 4 : 8);
        if (is_count) {
            next_count += 1 + 3 * (size_t)number;
            cpus--;
        }
    }
    set_number(out, length, out->len - length - 4, 4);
}

static void add_options(GString *out, const char *clocks)
{
    g_autofree char *uname =
        g_strjoin(" ", "Linux", settings.host, settings.release, settings.machine, NULL);
    add_text_option(out, 4, clocks);
    add_text_option(out, 5, uname);
    add_text_option(out, 9, "3.1.6");
    if (settings.date)
        add_text_option(out, 1, settings.date);
    if (settings.offset)
        add_text_option(out, 7, settings.offset);
    if (settings.stop) {
        g_autofree char *statistics = g_strdup_printf("CPU: 0\nnow ts: %s\n", settings.stop);
        add_text_option(out, 2, statistics);
    }
    if (settings.id) {
        add_number(out, 11, 2);
        add_number(out, 8, 4);
        add_number(out, (uint64_t)settings.id, 8);
    }
    if (settings.shift)
        add_time_shift(out);
    if (settings.multiplier) {
        add_number(out, 14, 2);
        add_number(out, 16, 4);
        add_number(out, (uint64_t)settings.multiplier, 4);
        add_number(out, 10, 4);
        add_number(out, 0, 8);
    }
}

static void add_version_6(GString *out, const char *clocks)
{
    for (unsigned id = 16; id <= 21; id++)
        add_block(out, id);
    add_number(out, CPUS, 4);
    add_string(out, "options  ");
    add_options(out, clocks);
    size_t pointer = 0;
    if (instance) {
        add_number(out, 3, 2);
        add_number(out, 8 + strlen(instance) + 1, 4);
        pointer = add_number(out, 0, 8);
        add_string(out, instance);
    }
    add_number(out, 0, 2);
    for (size_t buffer = 0; buffer < (instance ? 2 : 1); buffer++) {
        if (buffer == 1)
            set_number(out, pointer, out->len, 8);
        add_string(out, "flyrecord");
        size_t table = out->len;
        g_string_set_size(out, table + (size_t)16 * CPUS);
        add_text(out, clocks, 8);
        for (size_t cpu = 0; cpu < CPUS; cpu++)
            add_ring(out, &rings[buffer][cpu], out, table + 16 * cpu);
    }
}

/* Returns the offset of the section. */
static size_t begin_section(GString *out, unsigned id)
{
    size_t start = add_number(out, id, 2);
    add_number(out, id != 0 && is_compressed(), 2);
    add_number(out, 0, 4);
    add_number(out, 0, 8);
    return start;
}

static void end_section(GString *out, size_t start)
{
    set_number(out, start + 8, out->len - start - 16, 8);
}

/* Moves `options` into a section. Returns the offset of its pointer to the next section. */
static size_t chain_options(GString *out, GString *options, size_t pointer)
{
    size_t start = begin_section(out, 0);
    set_number(out, pointer, start, 8);
    add_bytes(out, options);
    g_string_truncate(options, 0);
    add_number(out, 0, 2);
    add_number(out, 8, 4);
    pointer = add_number(out, 0, 8);
    end_section(out, start);
    return pointer;
}

static void add_buffer(GString *out, size_t buffer, GString *options)
{
    size_t start = begin_section(out, 3);
    add_number(options, 3, 2);
    size_t length = add_number(options, 0, 4);
    add_number(options, start, 8);
    add_string(options, buffer ? instance : "");
    add_string(options,
               buffer && settings.instance_clock ? settings.instance_clock : settings.clock);
    add_number(options, (uint64_t)settings.page_size, 4);
    add_number(options, CPUS, 4);
    for (size_t cpu = 0; cpu < CPUS; cpu++) {
        size_t position = add_number(options, cpu, 4) + 4;
        add_ring(out, &rings[buffer][cpu], g_string_set_size(options, position + 16), position);
    }
    set_number(options, length, options->len - length - 4, 4);
    end_section(out, start);
}

static void add_version_7(GString *out, const char *clocks)
{
    add_string(out, settings.packing);
    add_string(out, "1");
    size_t pointer = add_number(out, 0, 8);
    g_autoptr(GString) options = g_string_new(NULL);
    for (unsigned id = 16; id <= 21; id++) {
        g_autoptr(GString) block = g_string_new(NULL);
        size_t start = begin_section(out, id);
        add_block(is_compressed() ? block : out, id);
        if (is_compressed())
            add_compressed(out, block->str, block->len);
        end_section(out, start);
        add_number(options, id, 2);
        add_number(options, 8, 4);
        add_number(options, start, 8);
    }
    add_options(options, clocks);
    pointer = chain_options(out, options, pointer);
    for (size_t buffer = 0; buffer < (instance ? 2 : 1); buffer++) {
        add_buffer(out, buffer, options);
        pointer = chain_options(out, options, pointer);
    }
}

/* Truncates the file, or changes a few of its bytes. It avoids zeros, which are mostly padding. */
static void spoil(GString *out)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)settings.spoil);
    for (int i = 0; i <= settings.spoil % 8; i++) {
        size_t offset = 0;
        for (int tries = 0; tries < 4 && (offset == 0 || !out->str[offset]); tries++)
            offset = (size_t)g_rand_int_range(random, 10, (gint32)out->len);
        if (settings.spoil % 8 == 0)
            g_string_truncate(out, offset);
        else
            out->str[offset] = (char)g_rand_int(random);
    }
}

static void read_rings(void)
{
    for (size_t i = 0; i < (size_t)BUFFERS * CPUS; i++)
        rings[i / CPUS][i % CPUS] = (FtraceRing){.pages = g_string_new(NULL), .lost = -1};
    char *line = NULL;
    for (size_t room; getline(&line, &room, stdin) > 0;) {
        g_auto(GStrv) words = NULL;
        if (g_shell_parse_argv(line, NULL, &words, NULL))
            take_line(words);
    }
    free(line);
    for (size_t i = 0; i < (size_t)BUFFERS * CPUS; i++)
        close_page(&rings[i / CPUS][i % CPUS]);
}

#define OPTION(name, kind, member) \
    { \
        .long_name = (name), .arg = G_OPTION_ARG_##kind, .arg_data = &settings.member \
    }

int main(int argc, char **argv)
{
    const GOptionEntry entries[] = {OPTION("version", INT, version),
                                    OPTION("page-size", INT, page_size),
                                    OPTION("spoil", INT, spoil),
                                    OPTION("multiplier", INT, multiplier),
                                    OPTION("big-endian", NONE, big_endian),
                                    OPTION("narrow", NONE, narrow),
                                    OPTION("old", NONE, old),
                                    OPTION("packing", STRING, packing),
                                    OPTION("clock", STRING, clock),
                                    OPTION("machine", STRING, machine),
                                    OPTION("date", STRING, date),
                                    OPTION("without", STRING, without),
                                    OPTION("host", STRING, host),
                                    OPTION("release", STRING, release),
                                    OPTION("offset", STRING, offset),
                                    OPTION("stop", STRING, stop),
                                    OPTION("shift", STRING, shift),
                                    OPTION("states", STRING, states),
                                    OPTION("id", INT, id),
                                    OPTION("instance-clock", STRING, instance_clock),
                                    {.long_name = NULL}};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL))
        return 2;
    read_rings();
    if (is_compressed())
        settings.version = 7;
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "\027\010Dtracing%d%c", settings.version, '\0');
    add_number(out, settings.big_endian != 0, 1);
    add_number(out, 8, 1); /* the long of the recorder, which need not be the kernel's */
    add_number(out, (uint64_t)settings.page_size, 4);
    g_autofree char *clocks = g_strdup_printf("other [%s] more\n", settings.clock);
    (settings.version == 6 ? add_version_6 : add_version_7)(out, clocks);
    if (settings.spoil)
        spoil(out);
    return fwrite(out->str, 1, out->len, stdout) != out->len;
}
