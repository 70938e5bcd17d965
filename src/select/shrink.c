#include "select/shrink.h"

#include "select/fit.h"
#include "select/thin.h"

/* For the first guess: what a track adds to an output in each grain. */
enum { TRACK_BYTES = 8 };

typedef struct {
    T2pConversion *conversion;
    Sinks *sinks;
    Sorter *fitting; /* the latest result that fits; NULL for the records as they are */
} Shrinker;

static Sorter *thinned(T2pConversion *conversion, int64_t grain)
{
    Sorter *sorter = sorter_new(conversion->crew, conversion->store, conversion->report);
    sorter_share(sorter, conversion->team);
    report_step(conversion->report, "thinning", sorter_count(conversion->records));
    thin(conversion->schema, conversion->records, grain, sorter);
    sorter_finish(sorter);
    return sorter;
}

static uint64_t try_grain(void *data, int64_t grain)
{
    Shrinker *shrinker = data;
    T2pConversion *conversion = shrinker->conversion;
    uint64_t limit = conversion->options->max_size;
    if (report_failed(conversion->report))
        return limit;
    g_autoptr(Sorter) sorter = grain ? thinned(conversion, grain) : NULL;
    uint64_t size =
        limit ? sinks_measure(shrinker->sinks, sorter ? sorter : conversion->records, limit) : 0;
    if (size <= limit) {
        g_clear_pointer(&shrinker->fitting, sorter_free);
        shrinker->fitting = g_steal_pointer(&sorter);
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

Sorter *shrink(T2pConversion *conversion, Sinks *sinks, int64_t least_grain, const char *path,
               int64_t *chosen)
{
    const Schema *schema = conversion->schema;
    uint64_t limit = conversion->options->max_size;
    Shrinker shrinker = {conversion, sinks, NULL};
    bool fits = try_grain(&shrinker, least_grain) <= limit;
    int64_t grain = fits ? 0
                         : fit(limit, least_grain, first_guess(schema, limit),
                               schema->duration - schema->start, try_grain, &shrinker);
    bool empty = shrinker.fitting && sorter_count(shrinker.fitting) == 0;
    if (!fits && (grain == 0 || empty))
        report_fail(conversion->report, T2P_ERROR_FAILED,
                    "%s: no merging of states fits this into --max-size; allow more, or keep fewer "
                    "rows with --rows",
                    path);
    else if (empty)
        report_fail(conversion->report, T2P_ERROR_FAILED,
                    "%s: nothing lasts as long as --min-duration", path);
    *chosen = grain;
    return shrinker.fitting;
}
