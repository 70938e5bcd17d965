/* What must be known before any record can be interpreted: whether the files are StarPU's, of which
 * version and which ranks, and how their clocks relate. One file is read only until its version
 * shows. Several are read to their ends, where the last barrier is. */
#ifndef READ_STARPU_SURVEY_H
#define READ_STARPU_SURVEY_H

#include "base/pool.h"
#include "conversion.h"
#include "read/starpu/events.h"

/* How well a record tells the version. */
typedef enum { SIGN_NONE, SIGN_NOT_1_3, SIGN_LIKELY, SIGN_SURE } Sign;

typedef struct {
    FxtFile file; /* first: the FxT code takes Recordings for FxtFiles */
    unsigned shard;
    const char *fault; /* why it has no records, or NULL */
    bool is_starpu;
    StarpuVersion version;
    Sign sign;
    bool has_rank, has_key;
    int world_size;
    uint64_t key; /* the same in all ranks of a run */
    int64_t barriers[2];
    unsigned barrier_count;
    bool windowed; /* recording was switched on or off */
    TextPool *names;
} Recording;

typedef struct {
    GPtrArray *recordings; /* by rank */
    bool is_starpu;
    bool one_clock; /* their times can be compared exactly */
    const Dialect *dialect;
    Dialect dialects[STARPU_VERSIONS];
} Survey;

/* NULL if the reader is to return at once. */
Survey *survey_new(T2pConversion *conversion, const GPtrArray *inputs);
void survey_free(Survey *survey);

/* Takes what the event says of the version into `recording`. */
void recording_read_signs(Recording *recording, const FxtEvent *event);

/* When the rank left the barrier, as recorded. */
int64_t barrier_time(const Dialect *dialect, const FxtEvent *event);

/* Sets each recording's clock. `halves` are the messages in recorded time; the shard of each is its
 * index in `by_shard`. The result is that of conversion_set_origin(). */
bool survey_align(Survey *survey, T2pConversion *conversion, Sorter *halves,
                  Recording *const *by_shard);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

#endif
