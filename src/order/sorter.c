/* The writing end of the sorter. */
#include "order/sorter_private.h"

typedef struct {
    Sorter *sorter;
    char *block;
    size_t size;
    SortedRun *run;
} Seal;

static void run_clear(SortedRun *run, Store *store)
{
    store_release(store, &run->stored);
    g_clear_pointer(&run->pages, g_array_unref);
}

static void lane_free(void *data)
{
    Lane *lane = data;
    for (guint i = 0; i < lane->runs->len; i++)
        run_clear(lane->runs->pdata[i], lane->sorter->store);
    g_ptr_array_unref(lane->runs);
    g_free(lane->start);
    g_free(lane);
}

Sorter *sorter_new(Crew *crew, Store *store, Report *report)
{
    Sorter *sorter = g_new(Sorter, 1);
    *sorter = (Sorter){crew, store, report, .lanes = g_ptr_array_new_with_free_func(lane_free),
                       .pages = g_array_new(FALSE, FALSE, sizeof(Page))};
    return sorter;
}

void sorter_free(Sorter *sorter)
{
    crew_wait(sorter->crew);
    g_ptr_array_unref(sorter->lanes);
    store_close_shelf(sorter->store, &sorter->shelf);
    g_array_unref(sorter->pages);
    g_free(sorter);
}

Lane *sorter_add_lane(Sorter *sorter)
{
    Lane *lane = g_new(Lane, 1);
    *lane = (Lane){.sorter = sorter,
                   .index = sorter->lanes->len,
                   .runs = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(sorter->lanes, lane);
    return lane;
}

static void seal_job(void *data)
{
    Seal *seal = data;
    run_fill(seal->run, seal->sorter, seal->block, seal->size);
    g_free(seal->block);
    g_free(seal);
}

static void lane_seal(Lane *lane, bool may_offer)
{
    if (!lane->start)
        return;
    if (lane->before_seal)
        lane->before_seal(lane->data);
    if (lane->sorter->sieve)
        lane->sorter->sieve(lane->sorter->sieve_data, lane);
    if (lane->next == lane->start)
        return;
    Seal *seal = g_new(Seal, 1);
    *seal =
        (Seal){lane->sorter, lane->start, (size_t)(lane->next - lane->start), g_new0(SortedRun, 1)};
    seal->run->pages = g_array_new(FALSE, FALSE, sizeof(Page));
    g_ptr_array_add(lane->runs, seal->run);
    if (!may_offer || !crew_offer(lane->sorter->crew, seal_job, seal))
        seal_job(seal);
    lane->start = lane->next = lane->end = NULL;
}

void lane_turn(Lane *lane)
{
    lane_seal(lane, true);
    if (!lane->start)
        lane->start = lane->next = g_malloc(BLOCK_SIZE);
    lane->end = lane->start + BLOCK_SIZE;
}

void lane_close(Lane *lane)
{
    lane_seal(lane, false);
    g_free(lane->start);
    lane->start = lane->next = lane->end = NULL;
}

void sorter_set_sieve(Sorter *sorter, Sieve sieve, void *data)
{
    sorter->sieve = sieve;
    sorter->sieve_data = data;
}

static void lane_sift(void *data, size_t index)
{
    Sorter *sorter = data;
    Lane *lane = sorter->lanes->pdata[index];
    g_autoptr(GPtrArray) runs = lane->runs;
    lane->runs = g_ptr_array_new_with_free_func(g_free);
    lane->before_seal = NULL;
    for (guint i = 0; i < runs->len; i++) {
        SortedRun *run = runs->pdata[i];
        const Stored *stored = &run->stored;
        lane_turn(lane);
        if (stored->memory)
            memcpy(lane->start, stored->memory, stored->size);
        if (stored->memory || store_read(sorter->store, stored->offset, lane->start, stored->size))
            lane->next += stored->size;
        run_clear(run, sorter->store);
    }
    lane_close(lane);
}

void sorter_sift(Sorter *sorter)
{
    crew_for(sorter->crew, sorter->lanes->len, lane_sift, sorter);
}

uint64_t sorter_finish(Sorter *sorter)
{
    crew_wait(sorter->crew);
    for (guint i = 0; i < sorter->lanes->len; i++) {
        GPtrArray *runs = ((Lane *)sorter->lanes->pdata[i])->runs;
        for (guint j = 0; j < runs->len; j++) {
            g_autoptr(GArray) pages = g_steal_pointer(&((SortedRun *)runs->pdata[j])->pages);
            g_array_append_vals(sorter->pages, pages->data, pages->len);
            for (guint k = 0; k < pages->len; k++)
                sorter->count += g_array_index(pages, Page, k).count;
        }
    }
    return sorter->count;
}

uint64_t sorter_count(const Sorter *sorter)
{
    return sorter->count;
}
