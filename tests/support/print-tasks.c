/* Prints the task graph that the readers give for a trace, one step on each line:
 *
 *     TIME STEP SCOPE.NUMBER ROW is_worker [NAME or the predecessor's SCOPE.NUMBER]
 *
 * with tabs in between. usage: print-tasks TRACE... */
#include <inttypes.h>
#include <stdio.h>

#include "driver/reading.h"
#include "driver/registry.h"
#include "input/discovery.h"

static void print_batch(void *data, SortedBatch *batch)
{
    static const char *const steps[] = {[TASK_SUBMITTED] = "submitted",
                                        [TASK_READY] = "ready",
                                        [TASK_STARTED] = "started",
                                        [TASK_ENDED] = "ended",
                                        [TASK_DEPENDS] = "depends"};
    const Schema *schema = data;
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch->records[i];
        if (record->kind != RECORD_TASK)
            continue;
        TaskData task = record_task(record);
        const Container *row = schema->containers->pdata[task.container];
        const Value *value = schema->values->pdata[record->value & VALUE_INDEX];
        printf("%" PRId64 "\t%s\t%u.%" PRIu64 "\t%s\t%d\t", record->key, steps[task.step],
               task_scope((TaskId)record->number), task_number((TaskId)record->number), row->name,
               row->is_worker);
        if (task.step == TASK_DEPENDS)
            printf("%u.%" PRIu64, task_scope(task.predecessor), task_number(task.predecessor));
        puts(value ? value->name : "");
    }
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    T2pOptions options = {.inputs = argv + 1};
    g_autoptr(T2pConversion) conversion = t2p_conversion_new(&options);
    conversion->options = options;
    conversion->alone = comm_create(NULL, conversion->diag);
    conversion->comm = &conversion->alone;
    InputSearch search = {.diag = conversion->diag,
                          .tree = conversion->files,
                          .recognise = registry_probe,
                          .format_at = registry_names_at};
    g_autoptr(GPtrArray) inputs = inputs_find(&search, options.inputs);
    if (!inputs)
        return 1;
    g_autoptr(Reading) reading = reading_open(conversion, inputs, NEEDS_TASKS);
    reading_run(reading);
    sorter_finish(conversion->records);
    sorter_read(conversion->records, BATCHES_SERIAL, print_batch, conversion->schema);
    return diag_failed(conversion->diag);
}
