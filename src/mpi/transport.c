/* A communication error aborts all processes, which is MPI's default. File errors are returned. */
#include "mpi/transport.h"

#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/file.h"
#include "util/memory.h"

enum {
    PIECE_MAX = 1 << 30, /* MPI's counts are ints, so larger buffers are sent in pieces */
    SPIN_MICROSECONDS = 10000,
    SLEEP_MICROSECONDS = 200
};

static Transport transport;

static int piece(size_t size, size_t done)
{
    return (int)MIN(size - done, PIECE_MAX);
}

/* Every collective operation starts with this reduction, so processes do their waiting here. A
 * blocking MPI call would spin, so this polls, and sleeps between polls once the wait is long. */
static unsigned allreduce_min(unsigned number)
{
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &number, 1, MPI_UNSIGNED, MPI_MIN, MPI_COMM_WORLD, &request);
    gint64 start = g_get_monotonic_time();
    for (int done = 0; MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), !done;)
        if (g_get_monotonic_time() - start > SPIN_MICROSECONDS)
            g_usleep(SLEEP_MICROSECONDS);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return number;
}

static void broadcast(unsigned from, GString *bytes)
{
    uint64_t size = bytes->len;
    MPI_Bcast(&size, 1, MPI_UINT64_T, (int)from, MPI_COMM_WORLD);
    g_string_set_size(bytes, (size_t)size);
    for (size_t done = 0; done < size; done += PIECE_MAX)
        MPI_Bcast(bytes->str + done, piece(bytes->len, done), MPI_BYTE, (int)from, MPI_COMM_WORLD);
}

static MPI_Request *new_request(GArray *requests)
{
    g_array_set_size(requests, requests->len + 1);
    return &g_array_index(requests, MPI_Request, requests->len - 1);
}

/* All-to-all: sends `out[rank]` to each other process, and receives from it into `in[rank]`. */
static void exchange(GString *const *out, GString *const *in)
{
    g_autofree uint64_t *sizes = g_new(uint64_t, transport.size);
    for (unsigned rank = 0; rank < transport.size; rank++)
        sizes[rank] = out[rank]->len;
    MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, sizes, 1, MPI_UINT64_T, MPI_COMM_WORLD);

    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(MPI_Request));
    /* Each process starts with the next rank, so that they do not all send to the same one
     * first. */
    for (unsigned step = 1; step < transport.size; step++) {
        unsigned peer = (transport.rank + step) % transport.size;
        GString *incoming = g_string_set_size(in[peer], (size_t)sizes[peer]);
        for (size_t done = 0; done < incoming->len; done += PIECE_MAX)
            MPI_Irecv(incoming->str + done, piece(incoming->len, done), MPI_BYTE, (int)peer, 0,
                      MPI_COMM_WORLD, new_request(requests));
        for (size_t done = 0; done < out[peer]->len; done += PIECE_MAX)
            MPI_Isend(out[peer]->str + done, piece(out[peer]->len, done), MPI_BYTE, (int)peer, 0,
                      MPI_COMM_WORLD, new_request(requests));
    }
    /* Not MPI_Waitall(): GCC takes MPICH's MPI_STATUSES_IGNORE for an array that is too short. */
    for (guint i = 0; i < requests->len; i++)
        MPI_Wait(&g_array_index(requests, MPI_Request, i), MPI_STATUS_IGNORE);
}

/* Returns `success`, and ensures that errno is set after a failure. MPI's error classes are coarse,
 * but the system call that failed inside MPI has usually left a precise errno. */
static bool succeeded(bool success)
{
    if (!success && errno == 0)
        errno = EIO;
    return success;
}

typedef struct {
    MPI_File handle;
    int directory; /* a descriptor, or -1 */
} MpiSharedFile;

/* Returns a path to the file that MPI libraries accept. ROMIO, which MPICH and its derivatives use,
 * reads the text before a colon as a file system type, and Open MPI copies paths into buffers of
 * 256 bytes. So the directory is opened as `*directory` and named through /proc, where that works.
 * A "ufs:" prefix would disable the NFS and Lustre drivers. The base name is safe, because we chose
 * it. */
static char *path_for_mpi(const char *path, int *directory)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    *directory = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
    g_autofree char *alias = g_strdup_printf("/proc/self/fd/%d/%s", *directory, name);
    return g_strdup(access(alias, F_OK) == 0 ? alias : path);
}

/* Each process opens the file independently, so that a failure in one cannot block the others. */
static void *shared_file_open(const char *path)
{
    MpiSharedFile file;
    g_autofree char *alias = path_for_mpi(path, &file.directory);
    errno = 0;
    int result = MPI_File_open(MPI_COMM_SELF, alias, MPI_MODE_WRONLY, MPI_INFO_NULL, &file.handle);
    if (succeeded(result == MPI_SUCCESS))
        return memory_copy(&file, sizeof file);
    file_close(&file.directory);
    return NULL;
}

static bool shared_file_write(void *data, const char *bytes, size_t size, int64_t offset)
{
    const MpiSharedFile *file = data;
    int count = 0;
    for (size_t done = 0; done < size; done += (size_t)count) {
        MPI_Status status;
        errno = 0;
        int result = MPI_File_write_at(file->handle, offset + (int64_t)done, bytes + done,
                                       (int)MIN(size - done, WRITE_MAX), MPI_BYTE, &status);
        if (!succeeded(result == MPI_SUCCESS &&
                       MPI_Get_count(&status, MPI_BYTE, &count) == MPI_SUCCESS && count > 0))
            return false;
    }
    return true;
}

static bool shared_file_close(void *data)
{
    g_autofree MpiSharedFile *file = data;
    errno = 0;
    bool closed = succeeded(MPI_File_close(&file->handle) == MPI_SUCCESS);
    file_close(&file->directory);
    return closed;
}

static void transport_stop(void)
{
    MPI_Finalize();
}

const Transport *transport_start(void)
{
    /* MPI's threads inherit this mask, which leaves signals to the thread in cli/watcher.c. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int level, rank, size;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    atexit(transport_stop);

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    transport = (Transport){
        .rank = (unsigned)rank,
        .size = (unsigned)size,
        .allreduce_min = allreduce_min,
        .broadcast = broadcast,
        .exchange = exchange,
        .open = shared_file_open,
        .write = shared_file_write,
        .close = shared_file_close,
    };
    return &transport;
}
