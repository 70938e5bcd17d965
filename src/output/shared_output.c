/* Outputs whose numbered pieces come from all MPI processes. Rank 0 creates the temporary file and
 * writes the header and the footer; every rank writes its own pieces at their offsets.
 *
 * Every byte of such a file goes through MPI-IO. On NFS, a client writes back whole cached pages,
 * so a plain write() next to another node's data can overwrite that data with zeros. */
#include <errno.h>
#include <unistd.h>

#include "output/output_private.h"
#include "util/file.h"

void outputs_set_transport(Outputs *outputs, const Transport *transport)
{
    outputs->transport = transport;
}

bool outputs_are_owned(const Outputs *outputs)
{
    return !outputs->transport || outputs->transport->rank == 0;
}

bool outputs_reach_screen(const Outputs *outputs)
{
    return !outputs->transport && isatty(STDOUT_FILENO);
}

void outputs_join(Outputs *outputs, Comm *comm)
{
    outputs->comm = comm;
    for (guint i = 0; i < outputs->files->len; i++) {
        Output *output = outputs->files->pdata[i];
        output->batch = g_string_new(NULL);
        output->placed = g_string_new(NULL);
    }
}

static bool shared_output_write(Output *output, const char *bytes, size_t size, int64_t offset)
{
    const Transport *transport = output->outputs->transport;
    if (size == 0 || diag_failed(output->outputs->diag))
        return true;
    if (!output->handle) {
        LOCK(&output->outputs->mutex);
        output->handle = output->file.path ? transport->open(output->file.path) : NULL;
    }
    return output->handle && transport->write(output->handle, bytes, size, offset);
}

static void shared_output_close(Output *output)
{
    if (output->handle && !output->outputs->transport->close(g_steal_pointer(&output->handle)))
        output_fail(output, errno);
}

bool shared_output_append(Output *output, const char *bytes, size_t size)
{
    if (!shared_output_write(output, bytes, size, output->file.size))
        output_fail(output, errno);
    output->file.size += (int64_t)size;
    shared_output_close(output);
    return !diag_failed(output->outputs->diag);
}

/* Rank 0 gives the temporary file a name that the others can open, and writes the header. */
static void output_start_sharing(Output *output)
{
    output->shared = true;
    if (output->direct || !outputs_are_owned(output->outputs))
        return;
    pthread_mutex_lock(&output->outputs->mutex);
    if (!diag_failed(output->outputs->diag) && !temp_file_close(&output->file))
        output_fail(output, errno);
    pthread_mutex_unlock(&output->outputs->mutex);
    output_flush_header(output);
}

/* Every rank learns the temporary name, so that any that is interrupted can remove the file. */
static void serialize_file(void *data, Serializer *serializer)
{
    Output *output = data;
    LOCK(&output->outputs->mutex);
    const char *path = serialize_string(serializer, output->file.path);
    if (serializer->unpacking)
        output->file.path = g_strdup(path);
    SERIALIZE(serializer, output->file.size);
    SERIALIZE(serializer, output->direct);
}

/* A pipe has no offsets, so rank 0 writes everything that goes into it. */
static void serialize_batch(void *data, Serializer *serializer)
{
    Output *output = data;
    size_t size = serialize_number(serializer, output->batch->len);
    g_autofree char *copy = serializer->unpacking ? g_malloc(size) : NULL;
    char *bytes = serializer->unpacking ? copy : output->batch->str;
    serialize_bytes(serializer, bytes, size);
    if (outputs_are_owned(output->outputs) &&
        !file_write(output->file.fd, bytes, size, FILE_POSITION))
        output_fail(output, errno);
}

static void outputs_write_placed(const Outputs *outputs)
{
    for (guint i = 0; i < outputs->files->len; i++) {
        Output *output = outputs->files->pdata[i];
        if (!shared_output_write(output, output->placed->str, output->placed->len, output->offset))
            output_fail(output, errno);
        g_string_truncate(output->placed, 0);
    }
}

/* Even ranks write the previous round's data before they format, and odd ranks after. A file
 * system may allow only one writer at a time, and this way half format while the others write. */
void outputs_begin_round(Outputs *outputs)
{
    if (outputs->comm->rank % 2 == 0)
        outputs_write_placed(outputs);
}

/* Computes where this rank's data of the round goes in the file, as a prefix sum over the ranks.
 * The data is written during the next round. `sizes` has, from each rank, its size for each
 * file. */
static void output_assign_offset(Output *output, GString *const *sizes, guint index)
{
    Comm *comm = output->outputs->comm;
    int64_t before = 0;
    int64_t total = 0;
    for (unsigned rank = 0; rank < comm->size; rank++) {
        before = rank == comm->rank ? total : before;
        total += (int64_t)((const size_t *)sizes[rank]->str)[index];
    }
    if (total == 0)
        return;
    if (!output->shared) {
        output_start_sharing(output);
        if (!comm_bcast(comm, serialize_file, output))
            return;
    }
    if (output->direct) {
        comm_allgather(comm, serialize_batch, output);
        return;
    }
    output->offset = output->file.size + before;
    output->file.size += total;
    GString *empty = output->placed;
    output->placed = output->batch;
    output->batch = empty;
}

void outputs_end_round(Outputs *outputs)
{
    Output **files = (Output **)outputs->files->pdata;
    outputs_write_placed(outputs);
    g_auto(ExchangeBuffers) sizes = exchange_buffers_new(outputs->comm);
    for (unsigned rank = 0; rank < sizes.size; rank++)
        for (guint i = 0; i < outputs->files->len; i++)
            g_string_append_len(sizes.out[rank], (char *)&files[i]->batch->len, sizeof(size_t));
    if (!comm_alltoallv(outputs->comm, &sizes))
        return;
    for (guint i = 0; i < outputs->files->len; i++) {
        output_assign_offset(files[i], sizes.in, i);
        g_string_truncate(files[i]->batch, 0);
    }
}

void outputs_part(Outputs *outputs)
{
    outputs_write_placed(outputs);
    for (guint i = 0; i < outputs->files->len; i++) {
        Output *output = outputs->files->pdata[i];
        shared_output_close(output);
        g_string_free(g_steal_pointer(&output->batch), TRUE);
        g_string_free(output->placed, TRUE);
    }
    comm_check_error(outputs->comm);
}

void outputs_all_gather(Outputs *outputs, SerializeFunc serialize, void *data)
{
    if (outputs->comm)
        comm_allgather(outputs->comm, serialize, data);
}
