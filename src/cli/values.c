#include "cli/values.h"

#include <string.h>

#define QUANTITY_MAX 4e18

typedef struct {
    const char *name;
    double factor;
} CliUnitSuffix;

/* Returns the unit that follows the number, or NULL if there is no number. */
static const char *split(const char *text, double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    return end > text && *number >= 0 ? end + strspn(end, " ") : NULL;
}

/* Parses a number and its unit. `units` ends with an entry whose name is NULL. */
static gboolean parse_quantity(const char *text, const CliUnitSuffix *units, double *quantity)
{
    const char *unit = split(text, quantity);
    for (; unit && units->name; units++)
        if (g_ascii_strcasecmp(unit, units->name) == 0)
            return (*quantity *= units->factor) < QUANTITY_MAX;
    return FALSE;
}

gboolean parse_size(const char *text, unsigned kilo, guint64 *size)
{
    static const char prefixes[] = "KMGT";
    double number;
    const char *unit = split(text, &number);
    const char *prefix = unit && *unit ? strchr(prefixes, g_ascii_toupper(*unit)) : NULL;
    gboolean binary = prefix && g_ascii_strcasecmp(unit + 1, "iB") == 0;
    if (!prefix || (unit[1] && !binary && g_ascii_strcasecmp(unit + 1, "B") != 0))
        return FALSE;
    for (const char *step = prefixes; step <= prefix; step++)
        number *= binary ? 1024 : kilo;
    if (number < 1 || number >= QUANTITY_MAX)
        return FALSE;
    *size = (guint64)number;
    return TRUE;
}

gboolean parse_rate(const char *text, double *rate)
{
    static const CliUnitSuffix units[] = {
        {"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}, {NULL, 0}};
    return parse_quantity(text, units, rate) && *rate >= 1 && *rate <= 1e12;
}

gboolean parse_time(const char *text, T2pTime *time)
{
    static const CliUnitSuffix units[] = {{"ns", 1},     {"us", 1e3}, {"\xc2\xb5s", 1e3},
                                          {"ms", 1e6},   {"s", 1e9},  {"min", 60e9},
                                          {"h", 3600e9}, {NULL, 0}};
    static const CliUnitSuffix bare[] = {{"", 1}, {NULL, 0}};
    static const CliUnitSuffix percent[] = {{"%", 1}, {NULL, 0}};
    double number;
    if (parse_quantity(text, units, &number))
        *time = (T2pTime){.nanoseconds = (gint64)(number + 0.5), .share = 0};
    else if (parse_quantity(text, percent, &number) && number <= 100)
        *time = (T2pTime){.nanoseconds = 0, .share = number / 100};
    else
        return parse_quantity(text, bare, &number) && number == 0;
    return TRUE;
}

gboolean parse_clock(const char *text, T2pClock *clock)
{
    static const char *const names[] = {
        [T2P_CLOCK_AUTO] = "auto", [T2P_CLOCK_BARRIER] = "barrier", [T2P_CLOCK_RAW] = "raw"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(text, names[i]) == 0) {
            *clock = (T2pClock)i;
            return TRUE;
        }
    }
    return FALSE;
}
