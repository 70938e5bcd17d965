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
    *sorter = (Sorter){crew,
                       store,
                       report,
                       .lanes = g_ptr_array_new_with_free_func(lane_free),
                       .pages = g_array_new(FALSE, FALSE, sizeof(Page)),
                       .translations = g_ptr_array_new_with_free_func(g_free)};
    return sorter;
}

void sorter_free(Sorter *sorter)
{
    crew_wait(sorter->crew);
    g_ptr_array_unref(sorter->lanes);
    store_close_shelf(sorter->store, &sorter->shelf);
    g_array_unref(sorter->pages);
    g_ptr_array_unref(sorter->translations);
    g_free(sorter);
}

void sorter_share(Sorter *sorter, Team *team)
{
    sorter->team = team->size > 1 ? team : NULL;
}

void sorter_translate(Sorter *sorter, Translation *translation)
{
    g_ptr_array_add(sorter->translations, translation);
    for (; sorter->translated < sorter->lanes->len; sorter->translated++)
        ((Lane *)sorter->lanes->pdata[sorter->translated])->translation = translation;
}

void lane_translate(const Lane *lane, void *records, size_t size)
{
    if (lane->translation && size > 0)
        lane->translation->apply(lane->translation, records, (Record *)((char *)records + size));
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

static SortedRun *lane_add_run(Lane *lane, unsigned holder)
{
    SortedRun *run = g_new(SortedRun, 1);
    *run = (SortedRun){
        .pages = g_array_new(FALSE, FALSE, sizeof(Page)), .holder = holder, .lane = lane};
    g_ptr_array_add(lane->runs, run);
    return run;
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
    const Team *team = lane->sorter->team;
    Seal *seal = g_new(Seal, 1);
    *seal = (Seal){lane->sorter, lane->start, (size_t)(lane->next - lane->start),
                   lane_add_run(lane, team ? team->rank : 0)};
    if (!may_offer || !crew_offer(lane->sorter->crew, seal_job, seal))
        seal_job(seal);
    lane->start = lane->next = lane->end = NULL;
}

void lane_turn(Lane *lane)
{
    lane_seal(lane, true);
    if (!lane->start) {
        lane->start = lane->next = g_malloc(BLOCK_SIZE);
        /* The memory may have been another core's. Taking it over in one sweep is far cheaper than
         * a cache line at a time, but a waste if the lane stays short. */
        if (lane->runs->len > 0)
            memset(lane->start, 0, BLOCK_SIZE);
    }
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
        lane_translate(lane, lane->start, (size_t)(lane->next - lane->start));
        run_clear(run, sorter->store);
    }
    lane_close(lane);
    lane->translation = NULL;
}

void sorter_sift(Sorter *sorter)
{
    crew_for(sorter->crew, sorter->lanes->len, lane_sift, sorter);
}

static void convey_runs(Lane *lane, unsigned holder, Parcel *parcel)
{
    size_t count = parcel_number(parcel, lane->runs->len);
    for (size_t i = 0; i < count; i++) {
        SortedRun *run = parcel->arriving ? lane_add_run(lane, holder) : lane->runs->pdata[i];
        parcel_array(parcel, run->pages);
        run->unread_pages = run->pages->len;
        for (guint j = 0; j < run->pages->len; j++)
            g_array_index(run->pages, Page, j).run = run;
    }
}

/* The pages of the sender's lanes, without their records. */
static void convey_index(void *data, Parcel *parcel)
{
    const Sorter *sorter = data;
    unsigned holder = (unsigned)parcel_number(parcel, sorter->team->rank);
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < sorter->lanes->len && !parcel->arriving; i++) {
        const GPtrArray *runs = ((const Lane *)sorter->lanes->pdata[i])->runs;
        if (runs->len > 0 && ((const SortedRun *)runs->pdata[0])->holder == holder)
            g_array_append_val(own, i);
    }
    parcel_array(parcel, own);
    for (guint i = 0; i < own->len; i++)
        convey_runs(sorter->lanes->pdata[g_array_index(own, guint, i)], holder, parcel);
}

uint64_t sorter_finish(Sorter *sorter)
{
    crew_wait(sorter->crew);
    if (sorter->team)
        team_share(sorter->team, convey_index, sorter);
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
