#include "driver/budget.h"

#include <glib.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "parallel/thread_pool.h"

#define MIB ((uint64_t)1 << 20)
#define DEFAULT_MEMORY (256 * MIB)
#define THREAD_MEMORY (5 * MIB) /* the blocks and text that one thread works on */
/* glibc reserves 64 MiB of address space for the malloc arena of each further thread. */
#define THREAD_ADDRESS_SPACE (64 * MIB + THREAD_POOL_STACK_SIZE + THREAD_MEMORY)

enum { THREADS_MAX = 1024, PLANNED_THREADS_MIN = 2, PLANNED_THREADS_MAX = 128 };

/* GLib counts the machine's CPUs, not those that a batch scheduler has granted. */
static unsigned usable_cpus(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (unsigned)CPU_COUNT(&set)
                                                       : g_get_num_processors();
}

static uint64_t limit_of(int resource)
{
    struct rlimit limit;
    bool limited = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return limited ? limit.rlim_cur : UINT64_MAX;
}

Resources resources_available(void)
{
    uint64_t space = MIN(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA));
    g_autofree char *pages = NULL; /* the first number is what the process has mapped already */
    if (space != UINT64_MAX && g_file_get_contents("/proc/self/statm", &pages, NULL, NULL))
        space -= MIN(space, g_ascii_strtoull(pages, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE));
    return (Resources){.cpus = usable_cpus(), .address_space = space};
}

Budget budget_plan(unsigned jobs, uint64_t memory, Resources resources)
{
    uint64_t total = MIN(memory ? memory : DEFAULT_MEMORY, resources.address_space / 2);
    /* A quarter is for what readers must remember, such as their tasks. */
    uint64_t shared = total / 4 * 3;
    /* A third of the remaining address space is left for what lies outside the budget. */
    uint64_t mappable = 1 + (resources.address_space - total) / 3 * 2 / THREAD_ADDRESS_SPACE;
    uint64_t threads = MIN(MIN(jobs ? jobs : resources.cpus, THREADS_MAX), mappable);

    /* By default, the threads' memory comes on top of the budget. With --memory it is part of
     * the budget: without -j, an eighth is set aside for threads, whether or not there are that
     * many CPUs. */
    uint64_t planned = memory ? threads : 0;
    if (memory && !jobs) {
        planned = CLAMP(total / 8 / THREAD_MEMORY, PLANNED_THREADS_MIN, PLANNED_THREADS_MAX);
        threads = MIN(threads, CLAMP(shared / THREAD_MEMORY, 1, planned));
    }
    return (Budget){.threads = (unsigned)threads,
                    .store = shared - MIN(shared, planned * THREAD_MEMORY)};
}
