/* The processes of a conversion: one, or those of trace2paje-mpi. All take the same steps, and meet
 * in the calls below, which each must make in the same order, from its crew's leader.
 *
 * A process that has failed need not keep to that. Every meeting starts as team_agree() does, and
 * so does the end of a conversion, so the others learn of the failure wherever they wait. From then
 * on meetings return false at once. A team of one meets nobody, and conveys nothing. */
#ifndef BASE_TEAM_H
#define BASE_TEAM_H

#include "base/report.h"

/* How processes reach each other; src/mpi has the one there is. */
typedef struct {
    unsigned rank, size;
    unsigned (*least)(unsigned number);
    void (*broadcast)(unsigned from, GString *bytes);
    void (*exchange)(GString *const *out, GString *const *in); /* by rank, with all the others */
    /* A file that all write. These concern only the caller, and set errno if they fail. */
    void *(*open)(const char *path);
    bool (*write)(void *file, const char *bytes, size_t size, int64_t offset);
    bool (*close)(void *file);
} Network;

typedef struct {
    unsigned rank, size;
    const Network *network; /* NULL for a team of one */
    Report *report;
    bool broken;
} Team;

/* What a process sends to each, and has received from each, by rank. */
typedef struct {
    GString **out, **in;
    unsigned size;
} Post;

Team team_of(const Network *network, Report *report);

/* The first process owns the outputs, and its report is the whole conversion's. */
static inline bool team_is_first(const Team *team)
{
    return team->rank == 0;
}

/* Whether none has failed. If one has, all take on its failure. */
bool team_agree(Team *team);

/* The first process packs a parcel, which the others unpack. */
bool team_tell(Team *team, Convey convey, void *data);

/* Each does so in turn, by rank. */
bool team_share(Team *team, Convey convey, void *data);

/* The first process's number, and the least of all. */
uint64_t team_follow(Team *team, uint64_t number);
unsigned team_least(Team *team, unsigned number);

/* Delivers and empties `post->out`. */
bool team_exchange(Team *team, const Post *post);

Post post_new(const Team *team);
void post_clear(Post *post);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Post, post_clear)

#endif
