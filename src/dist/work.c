#include "dist/work.h"

/* Items that go to one process together: a whole group, or one item that has no group. */
typedef struct {
    uint64_t cost;
    unsigned group;
    guint serial;
    unsigned rank;
} WorkUnit;

typedef struct {
    const Work *work;
    const Comm *comm;
    GArray *own; /* the indices of the items that this process runs */
} OwnWork;

void work_scheduler_clear(WorkScheduler *scheduler)
{
    map_clear(&scheduler->groups, NULL);
}

static int costliest_first(const void *a, const void *b)
{
    const WorkUnit *left = *(const WorkUnit *const *)a;
    const WorkUnit *right = *(const WorkUnit *const *)b;
    if (left->cost != right->cost)
        return left->cost > right->cost ? -1 : 1;
    return left->serial < right->serial ? -1 : 1;
}

/* Returns the units, and fills in the unit of each item. */
static GPtrArray *gather_units(const Work *work, WorkUnit **unit_of)
{
    GPtrArray *units = g_ptr_array_new_with_free_func(g_free);
    Map by_group = {0};
    for (size_t i = 0; i < work->count; i++) {
        unsigned group = work->items[i].group;
        WorkUnit *unit = group ? map_get(&by_group, group) : NULL;
        if (!unit) {
            unit = g_new(WorkUnit, 1);
            *unit = (WorkUnit){.group = group, .serial = units->len};
            g_ptr_array_add(units, unit);
            map_set(&by_group, group, unit);
        }
        unit->cost += work->items[i].cost + 1;
        unit_of[i] = unit;
    }
    map_clear(&by_group, NULL);
    return units;
}

/* Longest processing time first: each unit in turn goes to the process that has the least so
 * far. */
static void assign_units(WorkScheduler *scheduler, GPtrArray *units)
{
    unsigned size = scheduler->comm->size;
    g_autofree uint64_t *loads = g_new0(uint64_t, size);
    g_ptr_array_sort(units, costliest_first);
    for (guint i = 0; i < units->len; i++) {
        WorkUnit *unit = units->pdata[i];
        unsigned fixed = GPOINTER_TO_UINT(map_get(&scheduler->groups, unit->group));
        unit->rank = fixed ? fixed - 1 : 0;
        for (unsigned rank = 1; !fixed && rank < size; rank++)
            unit->rank = loads[rank] < loads[unit->rank] ? rank : unit->rank;
        loads[unit->rank] += unit->cost;
        if (unit->group)
            map_set(&scheduler->groups, unit->group, GUINT_TO_POINTER(unit->rank + 1));
    }
}

static void run_own(void *data, size_t position)
{
    const OwnWork *own = data;
    own->work->run(own->work->data, g_array_index(own->own, size_t, position));
}

static void serialize_results(void *data, Serializer *serializer)
{
    const OwnWork *own = data;
    const Work *work = own->work;
    size_t count = serialize_number(serializer, own->own->len);
    for (size_t i = 0; i < count && work->serialize; i++) {
        size_t index = serializer->unpacking ? 0 : g_array_index(own->own, size_t, i);
        work->serialize(work->data, serialize_number(serializer, index), serializer);
    }
    if (!serializer->unpacking || comm_is_root(own->comm))
        diag_serialize_findings(own->comm->diag, serializer);
}

void work_run(WorkScheduler *scheduler, const Work *work)
{
    Comm *comm = scheduler->comm;
    g_autofree WorkUnit **unit_of = g_new(WorkUnit *, work->count);
    g_autoptr(GPtrArray) units = gather_units(work, unit_of);
    assign_units(scheduler, units);
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < work->count; i++)
        if (unit_of[i]->rank == comm->rank)
            g_array_append_val(indices, i);

    /* Every process has taken the same steps so far, so the root has their warnings already. */
    comm_check_error(comm);
    if (!comm_is_root(comm))
        diag_clear_findings(comm->diag);
    OwnWork own = {.work = work, .comm = comm, .own = indices};
    parallel_for(scheduler->thread_pool, indices->len, run_own, &own);
    comm_allgather(comm, serialize_results, &own);
}
