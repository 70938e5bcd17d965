/* Checks that the FxT files of a conversion belong to one run. */
#include "read/starpu/prescan.h"

enum {
    NS_PER_SECOND = 1000000000,
    /* In seconds. The header has only whole seconds, and the clocks of two hosts may disagree. */
    SAME_HOST_SLACK = 3,
    OTHER_HOST_SLACK = 60
};

/* A host name is not enough, because containers and cloned hosts share their names. */
bool recordings_share_boot(const StarpuRecording *a, const StarpuRecording *b)
{
    int64_t boot_a = a->file.started - a->file.first / NS_PER_SECOND;
    int64_t boot_b = b->file.started - b->file.first / NS_PER_SECOND;
    return g_strcmp0(a->file.system, b->file.system) == 0 &&
           ABS(boot_a - boot_b) <= SAME_HOST_SLACK;
}

static int64_t duration(const StarpuRecording *recording)
{
    return recording->file.last - recording->file.first;
}

static bool ended_before(const StarpuRecording *a, const StarpuRecording *b)
{
    /* A damaged file may have lost its end. */
    if (!a->damaged && recordings_share_boot(a, b))
        return a->file.last < b->file.first;
    bool same_host = !a->damaged && g_strcmp0(a->file.system, b->file.system) == 0;
    return b->file.started - a->file.started - duration(a) / NS_PER_SECOND >
           (same_host ? SAME_HOST_SLACK : OTHER_HOST_SLACK);
}

/* Why `other` is not of the run of `reference`, or NULL. */
static const char *mismatch(const StarpuRecording *reference, const StarpuRecording *other,
                            bool rank_missing)
{
    if (reference->has_key && other->has_key && reference->key != other->key)
        return "their MPI run keys differ";
    if (reference->has_rank && other->has_rank && reference->world_size != other->world_size)
        return "their numbers of ranks differ";
    if (reference->has_key && other->has_key)
        return NULL;
    if (ended_before(reference, other) || ended_before(other, reference))
        return "one ended before the other began";
    if (reference->layouts.is_starpu != other->layouts.is_starpu && !other->damaged &&
        !reference->damaged)
        return "only one is StarPU's";
    /* A rank lacks its number if that record is lost, or if it died before the first barrier. */
    if (reference->has_rank && !other->has_rank &&
        !(rank_missing && (other->damaged || !reference->has_key)))
        return "only one is a rank of an MPI run";
    return NULL;
}

/* The file with which the others are compared is the one that says most about its run. */
static bool says_more(const StarpuRecording *a, const StarpuRecording *b)
{
    if (a->has_key != b->has_key)
        return a->has_key;
    return a->has_rank != b->has_rank ? a->has_rank : duration(a) > duration(b);
}

static void refuse(Diagnostics *diag, const StarpuRecording *a, const StarpuRecording *b,
                   const char *reason)
{
    diag_fail(diag, T2P_ERROR_FAILED,
              "%s and %s come from different runs (%s); convert one run at a time",
              a->file.input->path, b->file.input->path, reason);
}

StarpuLayouts recordings_check_one_run(const GPtrArray *recordings, Diagnostics *diag)
{
    const StarpuRecording *reference = recordings->pdata[0];
    int ranked = 0;
    for (guint i = 0; i < recordings->len; i++) {
        const StarpuRecording *recording = recordings->pdata[i];
        reference = says_more(recording, reference) ? recording : reference;
        ranked += recording->has_rank;
    }
    StarpuLayouts merged = reference->layouts;
    for (guint i = 0; i < recordings->len; i++) {
        const StarpuRecording *recording = recordings->pdata[i];
        const char *version = layouts_unsupported_version(&recording->layouts);
        if (version)
            diag_fail(diag, T2P_ERROR_FAILED,
                      "%s: recorded by StarPU %s, but only version 1.3 and later can be read; "
                      "use that version's starpu_fxt_tool",
                      recording->file.input->path, version);
        if (recording == reference)
            continue;
        const char *reason = mismatch(reference, recording, ranked < reference->world_size);
        if (!reason && !layouts_merge(&merged, &recording->layouts) && !recording->damaged)
            reason = "their versions of StarPU differ";
        if (reason)
            refuse(diag, reference, recording, reason);
        merged.is_starpu |= recording->layouts.is_starpu;
        ranked += !recording->has_rank;
    }
    return merged;
}
