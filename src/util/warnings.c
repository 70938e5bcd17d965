/* A damaged or newer trace may warn at every event, on every thread. So a repeat costs one hash
 * lookup and no formatting, and the table is striped by input: threads that read different inputs
 * take different locks. The stripes are merged when the warnings are listed. */
#include "util/warnings.h"

#include <inttypes.h>

#include "util/lock.h"
#include "util/map.h"
#include "util/memory.h"
#include "util/text.h"

enum {
    STRIPES = 128,
    STRIPE_KINDS_MAX = 512, /* beyond this, a stripe no longer tells new causes apart */
    LISTED_CAUSES_MAX = 16  /* for one format; further causes count as repeats of the last */
};

typedef struct {
    const char *format;
    uint64_t cause; /* see hash_causes() */
    Location first; /* without its path */
    char *line;
    uint64_t count;
    Severity severity;
} Warning;

typedef struct {
    pthread_mutex_t mutex;
    Map kinds;
    char padding[64]; /* keeps the stripes on separate cache lines */
} Stripe;

struct Warnings {
    Stripe stripes[STRIPES];
};

Warnings *warnings_new(void)
{
    Warnings *warnings = g_new0(Warnings, 1);
    for (size_t i = 0; i < STRIPES; i++)
        pthread_mutex_init(&warnings->stripes[i].mutex, NULL);
    return warnings;
}

static void warning_free(void *warning)
{
    g_free(((Warning *)warning)->line);
    g_free(warning);
}

void warnings_clear(Warnings *warnings)
{
    for (size_t i = 0; i < STRIPES; i++) {
        LOCK(&warnings->stripes[i].mutex);
        map_clear(&warnings->stripes[i].kinds, warning_free);
    }
}

void warnings_free(Warnings *warnings)
{
    warnings_clear(warnings);
    g_free(warnings);
}

/* Takes the arguments of the printf conversion that follows a '%'. Returns the argument if it is a
 * string, and leaves `*at` on the conversion's last character. */
static const char *take_conversion(const char **at, va_list *arguments)
{
    unsigned longs = 0;
    for (; !g_ascii_isalpha(**at) ? **at != '%' : strchr("hlzjt", **at) != NULL; ++*at) {
        longs += g_ascii_isalpha(**at) && **at != 'h';
        if (**at == '*')
            (void)va_arg(*arguments, int);
    }
    // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their types
    if (**at == 's' || **at == 'p')
        return va_arg(*arguments, const char *);
    if (**at >= 'e' && **at <= 'g')
        (void)va_arg(*arguments, double);
    else if (longs > 1)
        (void)va_arg(*arguments, long long);
    else if (longs == 1)
        (void)va_arg(*arguments, long);
    else if (**at != '%')
        (void)va_arg(*arguments, int);
    // NOLINTEND(bugprone-branch-clone)
    return NULL;
}

/* The FNV-1a hash of the arguments that are causes, as diag_add() defines them. */
static uint64_t hash_causes(const char *format, va_list *arguments)
{
    uint64_t hash = 0;
    for (const char *at = format; (at = strchr(at, '%')); at++) {
        bool is_cause = at[1] == 's' && (at == format || at[-1] == '(' ||
                                         (at > format + 1 && (at[-2] == ':' || at[-2] == ';')));
        at++;
        const char *text = take_conversion(&at, arguments);
        for (; is_cause && text && *text; text++)
            if (!g_ascii_isdigit(*text))
                hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    }
    return hash;
}

static int location_compare(const Location *a, const Location *b)
{
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* With the stripe's mutex held: counts `added`. Returns its entry if `added` is the first of its
 * kind so far, for the caller to give it a line. */
static Warning *stripe_count(Stripe *stripe, const Warning *added)
{
    uint64_t cause = added->cause;
    Warning *warning = map_get(&stripe->kinds, (uintptr_t)added->format ^ cause);
    if (!warning && stripe->kinds.count >= STRIPE_KINDS_MAX) {
        cause = 0;
        warning = map_get(&stripe->kinds, (uintptr_t)added->format);
    }
    if (!warning) {
        warning = memory_copy(&(Warning){.format = added->format, .cause = cause}, sizeof *warning);
        map_add(&stripe->kinds, (uintptr_t)added->format ^ cause, warning);
    }
    warning->severity = MAX(warning->severity, added->severity);
    warning->count += added->count;
    if (warning->line && location_compare(&added->first, &warning->first) >= 0)
        return NULL;
    warning->first = added->first;
    g_clear_pointer(&warning->line, g_free);
    return warning;
}

void warnings_add(Warnings *warnings, Severity severity, const Location *location,
                  const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    Warning added = {.format = format,
                     .cause = hash_causes(format, &copy),
                     .first = {.order = location->order, .offset = location->offset},
                     .count = 1,
                     .severity = severity};
    va_end(copy);
    Stripe *stripe = &warnings->stripes[location->order % STRIPES];
    LOCK(&stripe->mutex);
    Warning *warning = stripe_count(stripe, &added);
    if (!warning)
        return;
    g_autoptr(GString) line = g_string_new(location->path);
    if (location->offset != NO_OFFSET)
        g_string_append_printf(line, ": byte %" PRId64, location->offset);
    g_string_append(line, ": ");
    g_string_append_vprintf(line, format, arguments);
    warning->line = text_clean(line->str);
}

static int warning_compare(const void *a, const void *b)
{
    const Warning *left = *(const Warning *const *)a;
    const Warning *right = *(const Warning *const *)b;
    int order = location_compare(&left->first, &right->first);
    return order ? order : strcmp(left->line, right->line);
}

/* Returns copies of the entries of all stripes, ordered by location. */
static GPtrArray *warnings_copy(Warnings *warnings)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(warning_free);
    for (size_t i = 0; i < STRIPES; i++) {
        LOCK(&warnings->stripes[i].mutex);
        g_autoptr(GPtrArray) own = map_values(&warnings->stripes[i].kinds);
        for (guint j = 0; j < own->len; j++) {
            Warning *copy = memory_copy(own->pdata[j], sizeof *copy);
            copy->line = g_strdup(copy->line);
            g_ptr_array_add(all, copy);
        }
    }
    g_ptr_array_sort(all, warning_compare);
    return all;
}

/* The listed warning of which `warning` is a repeat, or NULL. */
static Warning *find_listed(const GPtrArray *listed, const Warning *warning)
{
    unsigned causes = 0;
    for (guint i = 0; i < listed->len; i++) {
        Warning *other = listed->pdata[i];
        if (strcmp(other->format, warning->format) == 0 &&
            (other->cause == warning->cause || ++causes == LISTED_CAUSES_MAX))
            return other;
    }
    return NULL;
}

char **warnings_list(Warnings *warnings, Severity minimum)
{
    g_autoptr(GPtrArray) all = warnings_copy(warnings);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        Warning *warning = all->pdata[i];
        Warning *first = find_listed(listed, warning);
        if (first) {
            first->count += warning->count;
            first->severity = MAX(first->severity, warning->severity);
        } else {
            g_ptr_array_add(listed, warning);
        }
    }
    char **lines = g_new0(char *, listed->len + 1);
    for (guint i = 0, count = 0; i < listed->len; i++) {
        const Warning *warning = listed->pdata[i];
        if (warning->severity >= minimum)
            lines[count++] = warning->count == 1
                                 ? g_strdup(warning->line)
                                 : g_strdup_printf("%s (and %" PRIu64 " more like it)",
                                                   warning->line, warning->count - 1);
    }
    return lines;
}

void warnings_serialize(Warnings *warnings, Serializer *serializer)
{
    g_autoptr(GPtrArray) own = serializer->unpacking ? g_ptr_array_new() : warnings_copy(warnings);
    size_t count = serialize_number(serializer, own->len);
    for (size_t i = 0; i < count; i++) {
        Warning sent = serializer->unpacking ? (Warning){0} : *(const Warning *)own->pdata[i];
        SERIALIZE(serializer, sent);
        sent.format = g_intern_string(serialize_string(serializer, sent.format));
        const char *line = serialize_string(serializer, sent.line);
        Stripe *stripe = &warnings->stripes[sent.first.order % STRIPES];
        LOCK(&stripe->mutex);
        Warning *warning = serializer->unpacking ? stripe_count(stripe, &sent) : NULL;
        if (warning)
            warning->line = g_strdup(line);
    }
}
