#include "driver/downsampling.h"

#include "driver/size_search.h"
#include "pass/counter_sums.h"
#include "pass/downsample.h"

/* For the first guess: the bytes that a track adds to an output in each interval of one
 * resolution. */
enum { TRACK_BYTES = 8 };

typedef struct {
    T2pConversion *conversion;
    Sinks *sinks;
    Sorter *fitting; /* the latest result that fits; NULL for the records as they are */
} SizeSearch;

static Sorter *downsampled(T2pConversion *conversion, int64_t resolution)
{
    Sorter *sorter = sorter_new(conversion->thread_pool, conversion->store, conversion->diag);
    sorter_share(sorter, conversion->comm);
    diag_step(conversion->diag, "thinning", sorter_count(conversion->records));
    g_autoptr(GPtrArray) chain = pass_chain_new();
    pass_chain_add(chain, counter_sums_new(conversion->schema));
    pass_chain_add(chain, downsample_new(conversion->schema, resolution, sorter));
    pass_chain_run(chain, conversion->records, 0);
    sorter_finish(sorter);
    return sorter;
}

static uint64_t try_resolution(void *data, int64_t resolution)
{
    SizeSearch *search = data;
    T2pConversion *conversion = search->conversion;
    uint64_t limit = conversion->options.max_size;
    if (diag_failed(conversion->diag))
        return limit;
    g_autoptr(Sorter) sorter = resolution ? downsampled(conversion, resolution) : NULL;
    uint64_t size =
        limit ? sinks_measure(search->sinks, sorter ? sorter : conversion->records, limit) : 0;
    if (size <= limit) {
        g_clear_pointer(&search->fitting, sorter_free);
        search->fitting = g_steal_pointer(&sorter);
    }
    return size;
}

static int64_t first_guess(const Schema *schema, uint64_t limit)
{
    uint64_t tracks = 0;
    for (guint i = 0; i < schema->sorted_containers->len; i++)
        tracks += ((const Container *)schema->sorted_containers->pdata[i])->tracks->len;
    return (schema->duration - schema->start) / (int64_t)(limit / TRACK_BYTES / MAX(tracks, 1) + 1);
}

Sorter *apply_downsampling(T2pConversion *conversion, Sinks *sinks, int64_t min_resolution,
                           int64_t *chosen)
{
    const char *path = conversion->trace_name;
    const Schema *schema = conversion->schema;
    uint64_t limit = conversion->options.max_size;
    SizeSearch search = {.conversion = conversion, .sinks = sinks, .fitting = NULL};
    bool fits = try_resolution(&search, min_resolution) <= limit;
    int64_t resolution =
        fits ? 0
             : size_search(limit, min_resolution, first_guess(schema, limit),
                           schema->duration - schema->start, try_resolution, &search);
    bool empty = search.fitting && sorter_count(search.fitting) == 0;
    if (!fits && (resolution == 0 || empty))
        diag_fail(conversion->diag, T2P_ERROR_FAILED,
                  "%s: no merging of states fits this into --max-size; allow more, or keep fewer "
                  "rows with --rows",
                  path);
    else if (empty)
        diag_fail(conversion->diag, T2P_ERROR_FAILED, "%s: nothing lasts as long as --min-duration",
                  path);
    *chosen = resolution;
    return search.fitting;
}
