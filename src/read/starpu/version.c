/* No record names StarPU's version, but the lengths of some give it away. */
#include "read/starpu/survey.h"

enum { KIND_FIRST = 0x100 };

static void take_sign(Recording *recording, Sign sign, StarpuVersion version)
{
    if (sign <= recording->sign)
        return;
    recording->sign = sign;
    recording->version = version;
}

static StarpuVersion version_of_body_start(const FxtEvent *event)
{
    if (event->count == 4)
        return STARPU_1_4;
    /* Word 5 is a flag in master, and the start of a name in 1.3. */
    return event->count == 6 && fxt_word(event, 5) <= 1 ? STARPU_MASTER : STARPU_1_3;
}

/* Master has a handle, or 0, where the description starts in 1.4. */
static bool has_parent_handle(const FxtEvent *event)
{
    enum { PLACE = 4 };
    if (event->count <= PLACE + 1)
        return false;
    const uint8_t *word = event->payload + (size_t)PLACE * event->word_size;
    for (unsigned i = 0; i < event->word_size; i++)
        if (!g_ascii_isprint(word[i]))
            return true;
    return false;
}

static void take_length(Recording *recording, const FxtEvent *event, uint32_t in_1_3,
                        uint32_t in_1_4)
{
    if (event->count == in_1_3)
        take_sign(recording, SIGN_SURE, STARPU_1_3);
    else if (event->count == in_1_4)
        take_sign(recording, SIGN_SURE, STARPU_1_4);
    else if (event->count == in_1_4 + 1)
        take_sign(recording, SIGN_SURE, STARPU_MASTER);
}

void recording_read_signs(Recording *recording, const FxtEvent *event)
{
    switch (event->code) {
    case CODE_NEW_MEMORY_NODE:
        recording->is_starpu |= event->count == 2;
        break;
    case CODE_MPI_START:
        recording->is_starpu |= event->count == 3;
        break;
    case CODE_WORKER_INIT_START:
        recording->is_starpu |= event->count == 7;
        /* The second kind is the CPU in 1.3, and later CUDA, which never has memory node 0. */
        if (fxt_word(event, 0) == KIND_FIRST)
            take_sign(recording, SIGN_NOT_1_3, STARPU_1_4);
        else if (fxt_word(event, 0) == KIND_FIRST + 1 && fxt_word(event, 3) == 0)
            take_sign(recording, SIGN_LIKELY, STARPU_1_3);
        break;
    case CODE_MPI_BARRIER:
        if (event->count == 4)
            take_sign(recording, SIGN_LIKELY, STARPU_1_3);
        break;
    case CODE_DATA_REGISTER:
        if (recording->sign == SIGN_NOT_1_3 && has_parent_handle(event))
            take_sign(recording, SIGN_LIKELY, STARPU_MASTER);
        break;
    case CODE_BODY_START:
        take_sign(recording, SIGN_SURE, version_of_body_start(event));
        break;
    case CODE_SEND:
        take_length(recording, event, 5, 8);
        break;
    case CODE_RECEIVE:
        take_length(recording, event, 4, 5);
        break;
    default:
        break;
    }
}
