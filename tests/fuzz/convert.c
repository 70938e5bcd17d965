/* A libFuzzer target that converts its input to every output, and then dumps it.
 *
 * An input is some bytes that choose options, and then files as `tail -v` prints them, each after a
 * line "==> NAME <==". With FUZZ_KEEP set, the files stay unpacked in the folder that it names. */
#include <ftw.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace2paje.h"

enum { FILES_MAX = 64, NAME_LENGTH_MAX = 200 };

static const char opening[] = "\n==> ";
static const char closing[] = " <==\n";

static char *directory;

static int remove_one(const char *path, const struct stat *status G_GNUC_UNUSED,
                      int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *find(const char *at, const char *end, const char *text)
{
    const char *found = memmem(at, (size_t)(end - at), text, strlen(text));
    return found ? found : end;
}

/* A name that would leave the folder, or that cannot be made, is passed over. */
static void unpack_file(const char *in, const char *at, const char *end)
{
    const char *name_end = find(at, end, closing);
    if (name_end == end || name_end - at > NAME_LENGTH_MAX)
        return;
    g_autofree char *name = g_strndup(at, (size_t)(name_end - at));
    if (strstr(name, ".."))
        return;
    g_autofree char *path = g_build_filename(in, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    const char *content = name_end + strlen(closing);
    g_mkdir_with_parents(parent, 0777);
    g_file_set_contents(path, content, end - content, NULL);
}

static void unpack(const char *in, const char *at, const char *end)
{
    for (int i = 0; i < FILES_MAX && at < end; i++) {
        const char *name = at + strlen(opening);
        at = find(name, end, opening);
        unpack_file(in, name, at);
    }
}

static void choose_options(T2pOptions *options, const char *letters)
{
    options->breakdown = strchr(letters, 'b') != NULL;
    options->clock = strchr(letters, 'c') ? T2P_CLOCK_BARRIER : T2P_CLOCK_AUTO;
    options->jobs = strchr(letters, 'j') ? 2 : 1;
    options->memory = strchr(letters, 'm') ? 1 : 0;
    options->clock_rate = strchr(letters, 'r') ? 1e9 : 0;
    options->info = options->stats = strchr(letters, 'i') != NULL;
    options->min_duration.share = strchr(letters, 't') ? 0.02 : 0;
    if (strchr(letters, 'w')) {
        options->from.share = 0.25;
        options->to.share = 0.75;
    }
    if (strchr(letters, 's')) {
        options->side_files = "all";
        options->starpu = (T2pStarpuOptions){.memory_states = TRUE, .number_events = TRUE};
    }
    options->starpu.stand_in = strchr(letters, 'l') != NULL;
}

static void convert(const T2pOptions *options)
{
    g_autoptr(T2pConversion) conversion = t2p_conversion_new(options);
    g_autoptr(GError) error = NULL;
    T2pStatus status = t2p_conversion_run(conversion, &error);
    g_auto(GStrv) warnings = t2p_conversion_warnings(conversion);
    if (error && g_getenv("FUZZ_KEEP"))
        g_printerr("%s\n", error->message);
    g_assert_cmpint(status, !=, T2P_USAGE);
    g_assert_true((status == T2P_FAILED) == (error != NULL));
    g_assert_true(status != T2P_DAMAGED || warnings[0]);
    if (options->directory)
        g_assert_true((status == T2P_FAILED) !=
                      g_file_test(options->directory, G_FILE_TEST_EXISTS));
}

static void remove_directory(void)
{
    if (!g_getenv("FUZZ_KEEP"))
        rmdir(directory);
}

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    const char *kept = g_getenv("FUZZ_KEEP");
    directory = kept ? g_strdup(kept) : g_dir_make_tmp("trace2paje-fuzz-XXXXXX", NULL);
    g_assert_true(directory && (!kept || mkdir(kept, 0777) == 0));
    g_assert_nonnull(freopen("/dev/null", "w", stdout));
    return atexit(remove_directory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char *outputs[] = {"t.paje", "t.prv", "t.svg", "t.json", "t.csv", NULL};
    g_autofree char *in = g_build_filename(directory, "in", NULL);
    g_autofree char *out = g_build_filename(directory, "out", NULL);
    const char *start = (const char *)data;
    const char *files = find(start, start + size, opening);
    g_autofree char *letters = g_strndup(start, (size_t)(files - start));
    unpack(in, files, start + size);

    char *inputs[] = {in, NULL};
    T2pOptions options = {.inputs = inputs, .outputs = outputs, .directory = out};
    choose_options(&options, letters);
    convert(&options);
    convert(
        &(T2pOptions){.inputs = inputs, .dump = TRUE, .jobs = 1, .clock_rate = options.clock_rate});
    if (!g_getenv("FUZZ_KEEP")) {
        remove_tree(in);
        remove_tree(out);
    }
    return 0;
}
