#include "model/settler.h"

enum { WAITING_MOST = 256 };

typedef struct {
    int64_t time, offset;
    Track *track;
    RecordKind kind;
    ValueId value;
} Change;

struct Settler {
    Machine *machine;
    size_t first, next; /* modulo WAITING_MOST */
    Change changes[WAITING_MOST];
};

Settler *settler_new(Machine *machine)
{
    Settler *settler = g_new(Settler, 1);
    settler->machine = machine;
    settler->first = settler->next = 0;
    return settler;
}

void settler_free(Settler *settler)
{
    settler_flush(settler);
    g_free(settler);
}

static void settler_pass_oldest(Settler *settler)
{
    const Change *change = &settler->changes[settler->first++ % WAITING_MOST];
    Machine *machine = settler->machine;
    const Place *now = machine->place;
    Place then = {now->path, now->order, change->offset};
    machine->place = &then;
    machine_apply(machine, change->track, change->time, change->kind, change->value);
    machine->place = now;
}

void settler_flush(Settler *settler)
{
    while (settler->first < settler->next)
        settler_pass_oldest(settler);
}

void settler_change(Settler *settler, Track *track, int64_t time, RecordKind kind, ValueId value)
{
    if (settler->next - settler->first == WAITING_MOST)
        settler_pass_oldest(settler);
    Change *changes = settler->changes;
    size_t i = settler->next++;
    for (; i > settler->first && changes[(i - 1) % WAITING_MOST].time > time; i--)
        changes[i % WAITING_MOST] = changes[(i - 1) % WAITING_MOST];
    changes[i % WAITING_MOST] = (Change){time, settler->machine->place->offset, track, kind, value};
}
