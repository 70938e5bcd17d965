#include "cli/cli.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli/each.h"
#include "cli/watcher.h"

static void print_version(void)
{
    const char *name, *description, *lacks;
    puts(PACKAGE_STRING);
    for (unsigned i = 0; (name = t2p_input_format(i, &description, &lacks)); i++) {
        if (lacks)
            printf("Built without %s, so cannot read %s: %s\n", lacks, name, description);
        else
            printf("Reads %s: %s\n", name, description);
    }
    puts("Writes Paje, Paraver, SVG, Trace Event JSON and CSV");
}

/* Blocks of a few hundred kilobytes are allocated and freed constantly. By default glibc would
 * return each to the kernel, and its page faults would be paid for again. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}

static void print_diagnostics(const CliCommand *command, T2pConversion *conversion,
                              T2pStatus status, const GError *error)
{
    g_auto(GStrv) warnings = t2p_conversion_warnings(conversion);
    bool wanted = status == T2P_DAMAGED || (status == T2P_CONVERTED && !command->quiet);
    for (char **warning = warnings; wanted && *warning; warning++)
        fprintf(stderr, "trace2paje: warning: %s\n", *warning);
    if (g_error_matches(error, T2P_ERROR, T2P_ERROR_BROKEN_PIPE))
        die_by_signal(SIGPIPE);
    if (error)
        fprintf(stderr, "trace2paje: %s%s\n", error->message,
                status == T2P_USAGE ? "; see --help" : "");
}

static T2pStatus convert(const CliCommand *command)
{
    const CliHost *host = &command->host;
    g_autoptr(GError) error = NULL;
    g_autoptr(T2pConversion) conversion = t2p_conversion_new(&command->conversion);
    if (host->attach)
        host->attach(conversion);
    t2p_batch_add(command->batch, conversion);
    CliWatcher *watcher =
        watcher_start(conversion, !command->quiet && !host->silent && isatty(STDERR_FILENO));
    T2pStatus status = t2p_conversion_run(conversion, &error);
    watcher_stop(watcher);
    if (!host->silent)
        print_diagnostics(command, conversion, status, error);
    return status;
}

/* GLib's own printer would turn the ellipsis of its usage line into a question mark. */
static void print_help(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "\u2026", 0);
    g_autofree char *plain = g_strjoinv("...", parts);
    fputs(plain, stdout);
}

static void drop_help(const char *text G_GNUC_UNUSED)
{
}

int cli_run(char **argv, CliHost host)
{
    g_auto(CliCommand) command = {.host = host};
    g_autoptr(GError) error = NULL;
    g_set_print_handler(host.silent ? drop_help : print_help);
    if (!command_parse(&command, argv, &error) || (command.each && !each_check(&command, &error))) {
        g_autofree char *message = t2p_printable(error->message);
        if (!host.silent)
            fprintf(stderr, "trace2paje: %s; see --help\n", message);
        return T2P_USAGE;
    }
    if (command.version) {
        if (!host.silent)
            print_version();
        return fflush(stdout) == 0 ? 0 : T2P_FAILED;
    }
    /* Turn these signals into write errors, so that the unfinished outputs are removed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    keep_freed_memory();
    return (int)(command.each ? each_run(&command, convert) : convert(&command));
}
