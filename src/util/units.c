#include "util/units.h"

const Unit *unit_of(double time)
{
    static const Unit units[] = {
        {"s", 1000000000, 9}, {"ms", 1000000, 6}, {"µs", 1000, 3}, {"ns", 1, 0}};
    const Unit *unit = units;
    while (unit->size > 1 && ABS(time) < (double)unit->size)
        unit++;
    return unit;
}

char *put_duration(char *p, double time)
{
    const Unit *unit = unit_of(time);
    double amount = ABS(time) / (double)unit->size;
    unsigned decimals = 0;
    for (; decimals < unit->decimals && amount < 999.5; decimals++)
        amount *= 10;
    p = put_fixed(p, (int64_t)(amount + 0.5) * (time < 0 ? -1 : 1), decimals);
    return put_string(put_char(p, ' '), unit->name);
}
