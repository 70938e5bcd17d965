/* Replays the records of a track in order, to find what the track holds at each point. Every pass
 * and writer that follows stacks of states does so through this file. */
#ifndef MODEL_STACK_H
#define MODEL_STACK_H

#include "model/record.h"

/* How many of the `depth` states on a stack outlast `record`. Anything but a pop then goes on top
 * of those. A counter or a channel behaves as a stack on which every record is a set. */
static inline uint32_t stack_survivors(uint32_t depth, const Record *record)
{
    if (record->kind == RECORD_PUSH)
        return depth;
    return record->kind == RECORD_POP ? depth - 1 : 0;
}

static inline uint32_t stack_depth_after(uint32_t depth, const Record *record)
{
    return stack_survivors(depth, record) + (record->kind != RECORD_POP);
}

/* A stack of frames of a type that the caller chooses. All zeros is an empty stack. */
typedef struct {
    void *frames;
    uint32_t depth, capacity;
} Stack;

void stack_grow(Stack *stack, size_t frame_size);

/* Returns the new top frame. It holds what it held when it was last used, or else zeros. */
static inline void *stack_push(Stack *stack, size_t frame_size)
{
    if (G_UNLIKELY(stack->depth == stack->capacity))
        stack_grow(stack, frame_size);
    return (char *)stack->frames + stack->depth++ * frame_size;
}

/* A copy of a record with its data. All zeros is an empty copy. */
typedef struct {
    Record *record;
    size_t room;
} RecordCopy;

void record_copy_resize(RecordCopy *copy, const Record *record);

static inline void record_copy_set(RecordCopy *copy, const Record *record)
{
    if (G_LIKELY(copy->record && record->words == 0))
        *copy->record = *record;
    else
        record_copy_resize(copy, record);
}

/* A record stack has RecordCopy frames: the records that began the open states. */
static inline void record_stack_apply(Stack *stack, const Record *record)
{
    stack->depth = stack_survivors(stack->depth, record);
    if (record->kind != RECORD_POP)
        record_copy_set(stack_push(stack, sizeof(RecordCopy)), record);
}

static inline Record *record_stack_at(const Stack *stack, uint32_t index)
{
    return ((const RecordCopy *)stack->frames)[index].record;
}

void record_stack_clear(Stack *stack);

#endif
