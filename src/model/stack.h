/* What a track holds at some time, found by replaying its records: copies of those that began its
 * open states, or of the one that set its counter or channel. */
#ifndef MODEL_STACK_H
#define MODEL_STACK_H

#include "write/writer.h"

/* A record with its data. All zeros is an empty copy, and so for a Stack. */
typedef struct {
    Record *record;
    size_t room;
} Copy;

typedef struct {
    Copy *frames;
    uint32_t depth, capacity;
} Stack;

void copy_whole(Copy *copy, const Record *record);
void stack_grow(Stack *stack);
void stack_clear(Stack *stack);

static inline void copy_set(Copy *copy, const Record *record)
{
    if (G_LIKELY(copy->record && record->words == 0))
        *copy->record = *record;
    else
        copy_whole(copy, record);
}

/* How many frames outlast `record`. */
static inline uint32_t stack_survivors(const Stack *stack, const Record *record)
{
    if (record->kind == RECORD_PUSH)
        return stack->depth;
    return record->kind == RECORD_POP ? stack->depth - 1 : 0;
}

static inline void stack_apply(Stack *stack, const Record *record)
{
    stack->depth = stack_survivors(stack, record);
    if (record->kind == RECORD_POP)
        return;
    if (G_UNLIKELY(stack->depth == stack->capacity))
        stack_grow(stack);
    copy_set(&stack->frames[stack->depth++], record);
}

#endif
