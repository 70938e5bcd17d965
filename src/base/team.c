#include "base/team.h"

enum { ROOM_KEPT = 4, ROOM_LEAST = 4096 };

Team team_of(const Network *network, Report *report)
{
    if (!network || network->size == 1)
        return (Team){0, 1, .report = report};
    return (Team){network->rank, network->size, network, .report = report};
}

static void broadcast(const Team *team, unsigned from, Convey convey, void *data)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    Parcel parcel = {bytes, .arriving = from != team->rank};
    if (!parcel.arriving)
        convey(data, &parcel);
    team->network->broadcast(from, bytes);
    if (parcel.arriving)
        convey(data, &parcel);
}

bool team_agree(Team *team)
{
    if (!team->network || team->broken)
        return !report_failed(team->report);
    unsigned failed = team->network->least(report_failed(team->report) ? team->rank : team->size);
    team->broken = failed < team->size;
    if (team->broken)
        broadcast(team, failed, report_convey_failure, team->report);
    return !team->broken;
}

static bool take_turns(Team *team, unsigned speakers, Convey convey, void *data)
{
    if (!team_agree(team))
        return false;
    for (unsigned from = 0; team->network && from < speakers; from++)
        broadcast(team, from, convey, data);
    return true;
}

bool team_tell(Team *team, Convey convey, void *data)
{
    return take_turns(team, 1, convey, data);
}

bool team_share(Team *team, Convey convey, void *data)
{
    return take_turns(team, team->size, convey, data);
}

static void convey_number(void *number, Parcel *parcel)
{
    parcel_bytes(parcel, number, sizeof(uint64_t));
}

uint64_t team_follow(Team *team, uint64_t number)
{
    team_tell(team, convey_number, &number);
    return number;
}

unsigned team_least(Team *team, unsigned number)
{
    return team_agree(team) && team->network ? team->network->least(number) : number;
}

/* Buffers keep their room for the next round, but not that of a burst long past. */
static void empty(GString **bytes)
{
    if ((*bytes)->allocated_len > ROOM_KEPT * ((*bytes)->len + ROOM_LEAST)) {
        g_string_free(*bytes, TRUE);
        *bytes = g_string_new(NULL);
    }
    g_string_truncate(*bytes, 0);
}

bool team_exchange(Team *team, const Post *post)
{
    if (!team_agree(team))
        return false;
    for (unsigned i = 0; i < post->size; i++)
        empty(&post->in[i]);
    if (team->network)
        team->network->exchange(post->out, post->in);
    GString *own = post->out[team->rank];
    post->out[team->rank] = post->in[team->rank];
    post->in[team->rank] = own;
    for (unsigned i = 0; i < post->size; i++)
        if (i != team->rank)
            empty(&post->out[i]);
    return true;
}

Post post_new(const Team *team)
{
    Post post = {g_new(GString *, team->size), g_new(GString *, team->size), team->size};
    for (unsigned i = 0; i < post.size; i++) {
        post.out[i] = g_string_new(NULL);
        post.in[i] = g_string_new(NULL);
    }
    return post;
}

void post_clear(Post *post)
{
    for (unsigned i = 0; i < post->size; i++) {
        g_string_free(post->out[i], TRUE);
        g_string_free(post->in[i], TRUE);
    }
    g_free(post->out);
    g_free(post->in);
}
