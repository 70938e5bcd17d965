/* Outputs whose numbered pieces come from all the processes of a team. The first process has the
 * drafts, and writes what comes before and after. The others have only stand-ins. */
#include <errno.h>
#include <unistd.h>

#include "io/file.h"
#include "io/output_private.h"

void outputs_set_network(Outputs *outputs, const Network *network)
{
    outputs->launched = network != NULL;
    outputs->following = network && network->rank > 0;
}

bool outputs_reach_screen(const Outputs *outputs)
{
    return !outputs->launched && isatty(STDOUT_FILENO);
}

void outputs_join(Outputs *outputs, Team *team)
{
    outputs->team = team;
    for (guint i = 0; i < outputs->files->len; i++) {
        Output *output = outputs->files->pdata[i];
        output->batch = g_string_new(NULL);
        output->placed = g_string_new(NULL);
    }
}

/* The others can open only a draft that has a name. Whichever is interrupted then removes it. */
static void convey_draft(void *data, Parcel *parcel)
{
    Output *output = data;
    Draft *draft = &output->draft;
    LOCK(&output->outputs->mutex);
    if (!parcel->arriving && !output->direct && !report_failed(output->outputs->report) &&
        !((!output->parked || output_unpark(output)) && draft_name(draft)))
        output_fail(output, errno);
    const char *hidden = parcel_string(parcel, draft->hidden);
    if (parcel->arriving)
        draft->hidden = g_strdup(hidden);
    PARCEL(parcel, draft->size);
    PARCEL(parcel, output->direct);
    output->announced = true;
}

/* A pipe has no offsets, so all that goes into it passes through the first process. */
static void convey_batch(void *data, Parcel *parcel)
{
    Output *output = data;
    size_t size = parcel_number(parcel, output->batch->len);
    g_autofree char *copy = parcel->arriving ? g_malloc(size) : NULL;
    char *bytes = parcel->arriving ? copy : output->batch->str;
    parcel_bytes(parcel, bytes, size);
    if (!output->outputs->following && !file_write(output->draft.fd, bytes, size, FILE_POSITION))
        output_fail(output, errno);
}

static bool output_write_placed(Output *output)
{
    const Network *network = output->outputs->team->network;
    if (output->placed->len == 0 || report_failed(output->outputs->report))
        return true;
    if (!output->joint) {
        LOCK(&output->outputs->mutex);
        output->joint = output->draft.hidden ? network->open(output->draft.hidden) : NULL;
    }
    return output->joint && network->write(output->joint, output->placed, output->offset);
}

static void outputs_write_placed(const Outputs *outputs)
{
    for (guint i = 0; i < outputs->files->len; i++) {
        Output *output = outputs->files->pdata[i];
        if (!output_write_placed(output))
            output_fail(output, errno);
        g_string_truncate(output->placed, 0);
    }
}

/* Half of the processes write before they format, and half after, since a file system may let only
 * one at a time into a file. */
void outputs_begin_round(Outputs *outputs)
{
    if (outputs->team->rank % 2 == 0)
        outputs_write_placed(outputs);
}

/* `sizes` has, from each rank, the size of its batch for each file. */
static void output_place(Output *output, GString *const *sizes, guint index)
{
    Team *team = output->outputs->team;
    int64_t before = 0;
    int64_t total = 0;
    for (unsigned rank = 0; rank < team->size; rank++) {
        before = rank == team->rank ? total : before;
        total += (int64_t)((const size_t *)sizes[rank]->str)[index];
    }
    if (total == 0 || (!output->announced && !team_tell(team, convey_draft, output)))
        return;
    if (output->direct) {
        team_share(team, convey_batch, output);
        return;
    }
    int64_t start = output->draft.size;
    if (output->outputs->following)
        output->draft.size += total;
    else if (!draft_skip(&output->draft, total))
        output_fail(output, errno);
    output->offset = start + before;
    GString *empty = output->placed;
    output->placed = output->batch;
    output->batch = empty;
}

void outputs_end_round(Outputs *outputs)
{
    Output **files = (Output **)outputs->files->pdata;
    outputs_write_placed(outputs);
    g_auto(Post) post = post_new(outputs->team);
    for (unsigned rank = 0; rank < post.size; rank++)
        for (guint i = 0; i < outputs->files->len; i++)
            g_string_append_len(post.out[rank], (char *)&files[i]->batch->len, sizeof(size_t));
    if (!team_exchange(outputs->team, &post))
        return;
    for (guint i = 0; i < outputs->files->len; i++) {
        output_place(files[i], post.in, i);
        g_string_truncate(files[i]->batch, 0);
    }
}

void outputs_part(Outputs *outputs)
{
    outputs_write_placed(outputs);
    for (guint i = 0; i < outputs->files->len; i++) {
        Output *output = outputs->files->pdata[i];
        if (output->joint && !outputs->team->network->close(output->joint))
            output_fail(output, errno);
        g_string_free(g_steal_pointer(&output->batch), TRUE);
        g_string_free(output->placed, TRUE);
    }
    team_agree(outputs->team);
}
