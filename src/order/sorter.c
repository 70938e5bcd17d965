/* The writing end of the sorter. */
#include "order/sorter_private.h"

typedef struct {
    Store *store;
    char *block;
    size_t size;
    GArray *pages;
} Seal;

static void lane_free(void *data)
{
    Lane *lane = data;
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
    g_array_unref(sorter->pages);
    g_free(sorter);
}

Lane *sorter_add_lane(Sorter *sorter)
{
    Lane *lane = g_new(Lane, 1);
    *lane = (Lane){.sorter = sorter,
                   .runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    g_ptr_array_add(sorter->lanes, lane);
    return lane;
}

static void seal_job(void *data)
{
    Seal *seal = data;
    run_make(seal->store, seal->block, seal->size, seal->pages);
    g_free(seal->block);
    g_free(seal);
}

static void lane_seal(Lane *lane, bool may_offer)
{
    if (!lane->start)
        return;
    if (lane->before_seal)
        lane->before_seal(lane->data);
    Seal *seal = g_new(Seal, 1);
    *seal = (Seal){lane->sorter->store, lane->start, (size_t)(lane->next - lane->start),
                   g_array_new(FALSE, FALSE, sizeof(Page))};
    g_ptr_array_add(lane->runs, seal->pages);
    if (!may_offer || !crew_offer(lane->sorter->crew, seal_job, seal))
        seal_job(seal);
    lane->start = lane->next = lane->end = NULL;
}

void lane_turn(Lane *lane)
{
    lane_seal(lane, true);
    lane->start = lane->next = g_malloc(BLOCK_SIZE);
    lane->end = lane->start + BLOCK_SIZE;
}

void lane_close(Lane *lane)
{
    lane_seal(lane, false);
}

uint64_t sorter_finish(Sorter *sorter)
{
    crew_wait(sorter->crew);
    for (guint i = 0; i < sorter->lanes->len; i++) {
        GPtrArray *runs = ((Lane *)sorter->lanes->pdata[i])->runs;
        for (guint j = 0; j < runs->len; j++) {
            const GArray *pages = runs->pdata[j];
            g_array_append_vals(sorter->pages, pages->data, pages->len);
            for (guint k = 0; k < pages->len; k++)
                sorter->count += g_array_index(pages, Page, k).count;
        }
        g_ptr_array_set_size(runs, 0);
    }
    return sorter->count;
}
