/* Makes ovni traces for tests and benchmarks.
 *
 *   ovni-make [--swapped] <TEXT >STREAM
 *
 * Writes one stream. Each line is a clock, an event's three letters and its payload: numbers of 32
 * bits, or of 64 if they end in L. A * among them makes the event jumbo, as does a final "label.
 *
 *   ovni-make DIRECTORY LOOMS CPUS THREADS TASKS [SEED]
 *
 * Writes a valid nOS-V trace. Each loom is a rank with these numbers of CPUs, threads and tasks.
 * Its threads take turns on the CPUs, and their tasks submit others, call MPI, set a mark or
 * pause. */
#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TYPES = 6 };

static gboolean swapped;
static unsigned loom_count;

static void put(GString *out, uint64_t number, unsigned size)
{
    gboolean big = (G_BYTE_ORDER == G_BIG_ENDIAN) != swapped;
    for (unsigned i = 0; i < size; i++)
        g_string_append_c(out, (char)(number >> 8 * (big ? size - 1 - i : i)));
}

static GString *stream_new(void)
{
    GString *out = g_string_new("ovni");
    put(out, 1, 4);
    return out;
}

static void add_event(GString *out, uint64_t clock, const char *event)
{
    g_autoptr(GString) payload = g_string_new(NULL);
    gboolean jumbo = strpbrk(event + 3, "*\"") != NULL;
    for (const char *p = event + 3; *(p += strspn(p, " *\n"));) {
        if (*p == '"') {
            g_autofree char *quoted = g_strndup(p + 1, strcspn(p + 1, "\n"));
            g_autofree char *label = g_strcompress(quoted);
            g_string_append_len(payload, label, (gssize)strlen(label) + 1);
            break;
        }
        char *end;
        uint64_t number = (uint64_t)strtoll(p, &end, 0);
        g_assert(end > p);
        put(payload, number, *end == 'L' ? 8 : 4);
        p = end + (*end == 'L');
    }
    put(out, jumbo ? 0x13 : MAX(payload->len, 1) - 1, 1);
    put(g_string_append_len(out, event, 3), clock, 8);
    if (jumbo)
        put(out, payload->len, 4);
    g_string_append_len(out, payload->str, (gssize)payload->len);
}

static void translate(void)
{
    g_autoptr(GString) out = stream_new();
    char *line = NULL;
    for (size_t size; getline(&line, &size, stdin) > 0;) {
        char *event;
        uint64_t clock = strtoull(line, &event, 0);
        if (event > line)
            add_event(out, clock, event + 1);
    }
    free(line);
    fwrite(out->str, 1, out->len, stdout);
}

typedef struct {
    GString *out;
    uint64_t clock;
    GRand *random;
    unsigned paused; /* its task, or 0 */
} SimulatedThread;

G_GNUC_PRINTF(2, 3) static void emit(SimulatedThread *thread, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *events = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *rest;
    for (char *event = strtok_r(events, ",", &rest); event; event = strtok_r(NULL, ",", &rest))
        add_event(thread->out, thread->clock += (uint64_t)g_rand_int_range(thread->random, 20, 200),
                  event);
}

/* Returns whether the task has paused. */
static gboolean run_task(SimulatedThread *thread, unsigned task)
{
    unsigned type = (unsigned)g_rand_int_range(thread->random, 1, TYPES + 1);
    emit(thread, "VAr,VMa,VMA,VTc %u %u,VAR,VSh,VS[,VS],VSf,VTx %u 0", task, type, task);
    thread->clock += (uint64_t)g_rand_int_range(thread->random, 500, 4000) * type;
    if (type == 1)
        emit(thread, "Ms[,Ms],MW[,MW]");
    if (type == 2)
        emit(thread, "OM[ %uL 1,VAs,VU[,VU],VAS,OM] %uL 1", task % 2 + 1, task % 2 + 1);
    thread->paused = type == 3 ? task : 0;
    emit(thread, thread->paused ? "VAp,VTp %u 0" : "VTe %u 0,VAd,VAD", task);
    return thread->paused != 0;
}

static void resume(SimulatedThread *thread, uint64_t clock)
{
    thread->clock = clock;
    emit(thread, "OHw,OHr");
    if (thread->paused)
        emit(thread, "VTr %u 0,VAP,VTe %u 0", thread->paused, thread->paused);
    thread->paused = 0;
}

static void save(const char *directory, unsigned loom, unsigned tid, unsigned cpus,
                 const GString *out)
{
    g_autofree char *path =
        g_strdup_printf("%s/loom.node%u/proc.1/thread.%u", directory, loom, tid);
    g_autoptr(GString) json = g_string_new(NULL);
    g_string_printf(
        json,
        "{\"version\": 3, \"nosv\": {\"can_breakdown\": true}, \"ovni\": {\"lib\": "
        "{\"version\": \"1.14.0\", \"commit\": \"\"}, \"part\": \"thread\", \"tid\": %u, "
        "\"pid\": 1, \"loom\": \"node%u\", \"app_id\": 1, \"rank\": %u, \"nranks\": %u, "
        "\"finished\": 1, \"require\": {\"ovni\": \"1.1.0\", \"nosv\": \"2.7.0\", \"mpi\": "
        "\"1.0.0\"}, \"mark\": {\"1\": {\"title\": \"Phase\", \"chan_type\": \"stack\", "
        "\"labels\": {\"1\": \"even\", \"2\": \"odd\"}}}",
        tid, loom, loom, loom_count);
    for (unsigned i = 0; i < cpus; i++)
        g_string_append_printf(json, "%s{\"index\": %u, \"phyid\": %u}%s",
                               i ? "" : ", \"loom_cpus\": [", i, i, i + 1 < cpus ? ", " : "]");
    g_string_append(json, "}}\n");
    g_autofree char *obs = g_strconcat(path, "/stream.obs", NULL);
    g_autofree char *metadata = g_strconcat(path, "/stream.json", NULL);
    if (g_mkdir_with_parents(path, 0777) != 0 ||
        !g_file_set_contents(obs, out->str, (gssize)out->len, NULL) ||
        !g_file_set_contents(metadata, json->str, -1, NULL))
        g_error("cannot write in %s", path);
}

/* Thread i belongs to CPU i % cpus. */
static void run_cpu(SimulatedThread *threads, unsigned count, unsigned cpus, unsigned cpu,
                    unsigned tasks, uint64_t clock)
{
    unsigned turn = cpu;
    for (unsigned i = cpu; i < count; clock = threads[i].clock, i += cpus) {
        threads[i].clock = clock;
        emit(&threads[i], "OHx %u -1 0L,VHw,OHp", cpu);
    }
    resume(&threads[turn], clock);
    for (unsigned task = cpu + 1; task <= tasks; task += cpus) {
        if (!run_task(&threads[turn], task))
            continue;
        emit(&threads[turn], "OHc,OHp");
        clock = threads[turn].clock;
        turn = turn + cpus < count ? turn + cpus : cpu;
        resume(&threads[turn], clock);
    }
    emit(&threads[turn], "OHp");
    clock = threads[turn].clock;
    for (unsigned i = cpu; i < count; clock = threads[i].clock, i += cpus) {
        resume(&threads[i], clock);
        emit(&threads[i], "VHW,OHe");
    }
}

static void make_loom(const char *directory, unsigned loom, const unsigned sizes[3], GRand *random)
{
    unsigned cpus = sizes[0];
    unsigned count = sizes[1] + 1;
    g_autofree SimulatedThread *threads = g_new(SimulatedThread, count);
    for (unsigned i = 0; i < count; i++)
        threads[i] =
            (SimulatedThread){.out = stream_new(), .clock = 1000000, .random = random, .paused = 0};
    emit(threads, "OHx -1 -1 0L");
    for (unsigned type = 1; type <= TYPES; type++)
        emit(threads, "VYc %u \"kernel_%c", type, (char)('a' + type - 1));
    emit(threads, "OHe");
    for (unsigned cpu = 0; cpu < MIN(cpus, count - 1); cpu++)
        run_cpu(threads + 1, count - 1, cpus, cpu, sizes[2], threads->clock);
    for (unsigned i = 0; i < count; i++) {
        save(directory, loom, i + 1, i == 0 ? cpus : 0, threads[i].out);
        g_string_free(threads[i].out, TRUE);
    }
}

int main(int argc, char **argv)
{
    if (argc < 6) {
        swapped = argc > 1;
        translate();
        return 0;
    }
    unsigned numbers[5] = {0};
    for (int i = 2; i < MIN(argc, 7); i++)
        numbers[i - 2] = (unsigned)strtoul(argv[i], NULL, 10);
    g_autoptr(GRand) random = g_rand_new_with_seed(numbers[4]);
    loom_count = numbers[0];
    for (unsigned loom = 0; loom < loom_count; loom++)
        make_loom(argv[1], loom, numbers + 1, random);
    return 0;
}
