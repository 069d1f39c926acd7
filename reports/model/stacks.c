/* Compares stacks. */
#include "reports/model/stacks.h"

bool frame_has_source(const struct frame *frame)
{
    return frame->line.value && frame->file.bytes;
}

const struct frame *stack_top(struct stack stack)
{
    static const struct frame nothing;
    return stack.count ? stack.items : &nothing;
}

struct stack stack_of_callers(struct stack stack)
{
    return (struct stack){.items = stack.items + 1, .count = stack.count - 1, .is_present = true};
}

static bool frames_are_equal(const struct frame *a, const struct frame *b)
{
    return same_text(a->offset, b->offset) && same_text(a->path.text, b->path.text) &&
           same_text(a->function, b->function) && same_text(a->file.text, b->file.text) &&
           a->line.value == b->line.value;
}

bool stacks_are_equal(struct stack a, struct stack b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++)
        if (!frames_are_equal(&a.items[i], &b.items[i]))
            return false;
    return a.count == b.count;
}

/* A frame is known by its line if it has one, and else by its address. */
void stack_write_key(FILE *out, struct stack stack)
{
    FOR_EACH(frame, stack) {
        if (frame->line.is_set)
            fprintf(out, "%s:%lld:%lld;", or_empty(frame->file.text), frame->line.value,
                    frame->column.value);
        else
            fprintf(out, "%s;%s;%s;%s;", or_empty(frame->function), or_empty(frame->module),
                    or_empty(frame->path.text), or_empty(frame->offset));
    }
    fputc('|', out);
}
