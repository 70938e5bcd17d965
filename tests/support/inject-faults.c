/* inject-faults WORDS INPUT...
 *
 * Converts the inputs into out/ again and again. Each run meets one fault, at a later point than
 * the run before, until a run ends without reaching its point. Every run that meets its fault must
 * fail, name the cause, and leave nothing behind.
 *
 * WORDS choose the options, and are described in options_from(). The run in progress is named on
 * standard error, so the last line tells which one crashed or hung. */
#undef _FORTIFY_SOURCE /* it would define the functions that are replaced here */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "driver/conversion.h"

enum {
    HANG_SECONDS = 120,
    /* Readers may check for a failure at every event. After this many checks, the points of
     * injection grow further apart. */
    DENSE_CHECKS = 40
};

typedef enum { FAIL_READ, FAIL_OPEN, CANCEL_AT_READ, CANCEL_AT_CHECK, FAULTS } Fault;

static const char *const fault_names[FAULTS] = {"failed read", "failed open", "cancel at read",
                                                "cancel at check"};

/* These are set between runs, while the library has no threads. */
static T2pConversion *conversion;
static Fault fault;
static atomic_long countdown;

static bool is_due(Fault kind)
{
    return conversion && kind == fault && --countdown == 0;
}

static bool read_fails(void)
{
    if (is_due(CANCEL_AT_READ))
        t2p_conversion_abandon(conversion);
    if (!is_due(FAIL_READ))
        return false;
    errno = EIO;
    return true;
}

/* These three replace the C library's functions, for the shared libraries too. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
ssize_t read(int fd, void *buffer, size_t size)
{
    return read_fails() ? -1 : readv(fd, &(struct iovec){.iov_base = buffer, .iov_len = size}, 1);
}

ssize_t pread(int fd, void *buffer, size_t size, off_t offset)
{
    return read_fails()
               ? -1
               : preadv(fd, &(struct iovec){.iov_base = buffer, .iov_len = size}, 1, offset);
}

int open(const char *path, int flags, ...)
{
    bool is_input = (flags & O_ACCMODE) == O_RDONLY && g_str_has_prefix(path, "in");
    if (!is_input || !is_due(FAIL_OPEN))
        return openat(AT_FDCWD, path, flags, 0600);
    errno = EIO;
    return -1;
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* The linker's --wrap sends the library's calls of diag_failed() here. They are the points at
 * which it can notice a cancellation from another thread. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
bool __real_diag_failed(const Diagnostics *diag);
bool __wrap_diag_failed(const Diagnostics *diag);

bool __wrap_diag_failed(const Diagnostics *diag)
{
    /* Once the outputs have their names, a real cancellation does nothing. */
    if (is_due(CANCEL_AT_CHECK)) {
        if (access("out/t.paje", F_OK) == 0)
            countdown = LONG_MAX;
        else
            diag_fail(conversion->diag, T2P_ERROR_FAILED, "interrupted");
    }
    return __real_diag_failed(diag);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static T2pOptions options_from(const char *words, char **inputs)
{
    static char *outputs[] = {"t.paje", NULL};
    bool dump = strstr(words, "dump");
    return (T2pOptions){.inputs = inputs,
                        .outputs = dump ? NULL : outputs,
                        .directory = dump ? NULL : "out",
                        .tmpdir = "tmp",
                        .dump = dump,
                        .jobs = strstr(words, "threads") ? 3 : 1,
                        .memory = strstr(words, "spill") ? 1 : 0,
                        .from.share = strstr(words, "window") ? 0.25 : 0,
                        .max_size = strstr(words, "thin") ? 30000 : 0,
                        .stats = strstr(words, "thin") != NULL,
                        .clock = strstr(words, "raw") ? T2P_CLOCK_RAW : T2P_CLOCK_AUTO,
                        .side_files = strstr(words, "side") ? "all" : NULL,
                        .breakdown = strstr(words, "breakdown") != NULL};
}

static void remove_outputs(void)
{
    g_autoptr(GDir) entries = g_dir_open("out", 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename("out", name, NULL);
        unlink(path);
    }
    rmdir("out");
}

/* Returns whether the run reached the point. Counts a wrong outcome in `wrong`. */
static bool run_with_fault(const T2pOptions *options, long point, unsigned *wrong)
{
    fprintf(stderr, "%s %ld\n", fault_names[fault], point);
    alarm(HANG_SECONDS);
    mkdir("tmp", 0700);
    g_autoptr(GError) error = NULL;
    countdown = point;
    conversion = t2p_conversion_new(options);
    T2pStatus status = t2p_conversion_run(conversion, &error);
    bool reached = countdown <= 0;
    countdown = 0;
    t2p_conversion_free(conversion);
    conversion = NULL;

    const char *cause = fault >= CANCEL_AT_READ ? "interrupted" : g_strerror(EIO);
    bool clean = rmdir("tmp") == 0 && !(error && g_file_test("out", G_FILE_TEST_EXISTS));
    bool right = reached ? status == T2P_FAILED && error && strstr(error->message, cause) : !error;
    if (!right || !clean) {
        fprintf(stderr, "WRONG: %s %ld: status %d%s: %s\n", fault_names[fault], point, status,
                clean ? "" : ", files left", error ? error->message : "no error");
        ++*wrong;
    }
    remove_outputs();
    return reached;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return T2P_USAGE;
    T2pOptions options = options_from(argv[1], argv + 2);
    unsigned wrong = 0;
    for (fault = 0; fault < FAULTS; fault++) {
        long point = 1;
        while (run_with_fault(&options, point, &wrong))
            point += fault == CANCEL_AT_CHECK ? 1 + point / DENSE_CHECKS : 1;
        /* Link-time optimisation may bypass --wrap. */
        if (point == 1 && fault != CANCEL_AT_CHECK) {
            fprintf(stderr, "WRONG: no %s was injected\n", fault_names[fault]);
            wrong++;
        }
    }
    return wrong > 0;
}
