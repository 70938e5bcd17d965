#include "read/ftrace/time_shift.h"

enum { FLAG_INTERPOLATE = 1 };

/* From `time` on, the host's time is the guest's, times `scale`, plus `offset`. */
typedef struct {
    int64_t time, offset;
    long double scale;
} DatClockSample;

static int sample_compare(const void *a, const void *b)
{
    int64_t left = ((const DatClockSample *)a)->time;
    int64_t right = ((const DatClockSample *)b)->time;
    return (left > right) - (left < right);
}

/* The option holds a count, then all the times, all the offsets and all the scaling ratios. */
static GArray *read_samples(ByteCursor *bytes)
{
    uint64_t count = byte_cursor_number(bytes, 4);
    bytes->failed |= count > byte_cursor_left(bytes) / (3 * sizeof(uint64_t));
    GArray *samples = g_array_new(FALSE, TRUE, sizeof(DatClockSample));
    g_array_set_size(samples, bytes->failed ? 0 : (guint)count);
    for (guint i = 0; i < samples->len; i++)
        g_array_index(samples, DatClockSample, i).time = (int64_t)byte_cursor_number(bytes, 8);
    for (guint i = 0; i < samples->len; i++)
        g_array_index(samples, DatClockSample, i).offset = (int64_t)byte_cursor_number(bytes, 8);
    for (guint i = 0; i < samples->len; i++)
        g_array_index(samples, DatClockSample, i).scale = (long double)byte_cursor_number(bytes, 8);
    return samples;
}

static void read_fraction_bits(ByteCursor *bytes, GArray *samples)
{
    for (guint i = 0; i < samples->len; i++) {
        uint64_t bits = byte_cursor_number(bytes, 8);
        bytes->failed |= bits >= 64;
        g_array_index(samples, DatClockSample, i).scale /= (long double)((uint64_t)1 << bits % 64);
    }
}

/* Of samples with equal times, the first is kept. */
static void sort_samples(GArray *samples)
{
    g_array_sort(samples, sample_compare);
    DatClockSample *all = (DatClockSample *)(void *)samples->data;
    guint kept = 0;
    for (guint i = 0; i < samples->len; i++)
        if (kept == 0 || all[i].time != all[kept - 1].time)
            all[kept++] = all[i];
    g_array_set_size(samples, kept);
}

DatTimeShift *dat_time_shift_read(ByteCursor *bytes)
{
    DatTimeShift *shift = g_new(DatTimeShift, 1);
    shift->host_trace_id = byte_cursor_number(bytes, 8);
    shift->interpolates = byte_cursor_number(bytes, 4) & FLAG_INTERPOLATE;
    shift->cpus = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (uint64_t count = byte_cursor_number(bytes, 4); count > 0 && !bytes->failed; count--)
        g_ptr_array_add(shift->cpus, read_samples(bytes));
    bool has_fractions = bytes->offset < bytes->end; /* trace-cmd 2.9 wrote none */
    for (guint i = 0; i < shift->cpus->len; i++) {
        if (has_fractions)
            read_fraction_bits(bytes, shift->cpus->pdata[i]);
        sort_samples(shift->cpus->pdata[i]);
    }
    if (bytes->failed)
        g_clear_pointer(&shift, dat_time_shift_free);
    return shift;
}

void dat_time_shift_free(DatTimeShift *shift)
{
    g_ptr_array_unref(shift->cpus);
    g_free(shift);
}

/* Rounds towards zero, as trace-cmd's integer arithmetic does. */
static long double round_to_zero(long double number)
{
    return (long double)(int64_t)CLAMP(number, -0x1p62L, 0x1p62L);
}

long double dat_time_shift_apply(const DatTimeShift *shift, uint32_t cpu, int64_t recorded)
{
    const GArray *samples = cpu < shift->cpus->len ? shift->cpus->pdata[cpu] : NULL;
    long double time = (long double)recorded;
    if (!samples || samples->len == 0)
        return time;
    const DatClockSample *before = &g_array_index(samples, DatClockSample, 0);
    if (samples->len == 1)
        return time + (long double)before->offset;
    /* Finds the pair of samples around the time, or else the first or the last pair. */
    for (size_t count = samples->len - 1; count > 1; count -= count / 2)
        before += before[count / 2].time <= recorded ? count / 2 : 0;
    long double offset = (long double)before->offset;
    if (shift->interpolates) {
        long double interval = (long double)before[1].time - (long double)before->time;
        long double drift = (long double)before[1].offset - offset;
        long double elapsed = time - (long double)before->time;
        offset += round_to_zero((elapsed * drift + round_to_zero(interval / 2)) / interval);
    }
    return round_to_zero(time * before->scale) + offset;
}
