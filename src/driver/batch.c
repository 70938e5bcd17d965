/* The library's interface to a set of protected files that several conversions share. */
#include "driver/conversion.h"

struct T2pBatch {
    ProtectedFiles *files;
};

T2pBatch *t2p_batch_new(char *const *inputs)
{
    T2pBatch *batch = g_new(T2pBatch, 1);
    batch->files = protected_files_new();
    for (; inputs && *inputs; inputs++)
        protected_files_add(batch->files, *inputs, "an input");
    return batch;
}

void t2p_batch_free(T2pBatch *batch)
{
    if (batch)
        g_hash_table_unref(batch->files);
    g_free(batch);
}

void t2p_batch_add(T2pBatch *batch, T2pConversion *conversion)
{
    if (batch && conversion)
        outputs_set_protected_files(conversion->outputs, batch->files);
}
