#include "model/stack.h"

void copy_whole(Copy *copy, const Record *record)
{
    size_t size = record_size(record);
    if (size > copy->room) {
        copy->record = g_realloc(copy->record, size);
        copy->room = size;
    }
    memcpy(copy->record, record, size);
}

void stack_grow(Stack *stack)
{
    stack->capacity = 2 * stack->capacity + 1;
    stack->frames = g_renew(Copy, stack->frames, stack->capacity);
    memset(stack->frames + stack->depth, 0, (stack->capacity - stack->depth) * sizeof(Copy));
}

void stack_clear(Stack *stack)
{
    for (uint32_t i = 0; i < stack->capacity; i++)
        g_free(stack->frames[i].record);
    g_free(stack->frames);
}
