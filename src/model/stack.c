#include "model/stack.h"

void stack_grow(Stack *stack, size_t frame_size)
{
    stack->capacity = 2 * stack->capacity + 1;
    stack->frames = g_realloc_n(stack->frames, stack->capacity, frame_size);
    memset((char *)stack->frames + stack->depth * frame_size, 0,
           (stack->capacity - stack->depth) * frame_size);
}

void record_copy_resize(RecordCopy *copy, const Record *record)
{
    size_t size = record_size(record);
    if (size > copy->room) {
        copy->record = g_realloc(copy->record, size);
        copy->room = size;
    }
    memcpy(copy->record, record, size);
}

void record_stack_clear(Stack *stack)
{
    for (uint32_t i = 0; i < stack->capacity; i++)
        g_free(record_stack_at(stack, i));
    g_free(stack->frames);
}
