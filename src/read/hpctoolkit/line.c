#include "read/hpctoolkit/line.h"

HpcLine *hpc_line_add(HpcRun *run, const Source *source, uint64_t start, uint64_t end)
{
    HpcLine *line = g_new(HpcLine, 1);
    *line = (HpcLine){.run = run,
                      .source = source,
                      .start = start,
                      .end = end,
                      .record_size = HPC_RECORD_SIZE,
                      .time_mask = UINT64_MAX,
                      .header.sorted = true,
                      .first_batch.first = INT64_MAX};
    for (HpcPart part = 0; part < HPC_PARTS; part++)
        line->parts[part] = HPC_ABSENT;
    g_ptr_array_add(run->lines, line);
    return line;
}

void hpc_line_free(void *data)
{
    HpcLine *line = data;
    g_free(line->node);
    g_free(line->process);
    g_free(line->name);
    g_free(line);
}

void hpc_lines_prescan(const HpcRun *run, ReadContext *context, Work work)
{
    g_autofree WorkItem *items = g_new0(WorkItem, run->lines->len);
    work.items = items;
    work.count = run->lines->len;
    read_prescan(context, &work);
}

int hpc_line_compare(const HpcLine *a, const HpcLine *b, HpcPart end)
{
    for (HpcPart part = 0; part < end; part++)
        if (a->parts[part] != b->parts[part])
            return a->parts[part] < b->parts[part] ? -1 : 1;
    return 0;
}

void hpc_line_identify(HpcLine *line, uint64_t kind, uint64_t logical, uint64_t physical)
{
    static const HpcPart parts[] = {HPC_HOST,       HPC_RANK,        HPC_THREAD,
                                    HPC_GPU_DEVICE, HPC_GPU_CONTEXT, HPC_GPU_STREAM};
    if (kind < 1 || kind > G_N_ELEMENTS(parts))
        return;
    HpcPart part = parts[kind - 1];
    line->parts[part] = (uint32_t)(part == HPC_HOST ? physical : logical);
}
