/* The user's own frames are those that have a line, and that no rule of frames.supp claims. */
#include "reports/symbols/locations.h"

#include "reports/symbols/rules.h"

bool frame_is_own(const struct frame *frame)
{
    struct frame source = *frame;
    source.path = (struct path){0}; /* the user's binary may be installed anywhere */
    static const enum rule_kind foreign[] = {RULE_FRAMEWORK, RULE_PACKAGE, RULE_FILLER,
                                             RULE_STARTUP, RULE_INSTALLED};
    for (size_t i = 0; frame->line.value && i < sizeof foreign / sizeof *foreign; i++)
        if (rules_built_in(foreign[i], &source))
            return false;
    return frame->line.value;
}

static const struct frame *own_frame(struct stack stack)
{
    FOR_EACH(frame, stack) {
        if (frame_is_own(frame))
            return frame;
    }
    return NULL;
}

const struct frame *location_of_stack(struct stack stack)
{
    const struct frame *own = own_frame(stack);
    return own ? own : stack_top(stack);
}

const struct frame *location_of_finding(const struct finding *finding)
{
    for (enum stack_role role = 0; role < ROLE_COUNT; role++) {
        const struct frame *own = own_frame(finding->stacks[role]);
        if (own)
            return own;
        if (role == ROLE_AT && finding->stacks[role].count)
            break; /* the stacks after it are of other parties, which are not to blame */
    }
    return stack_top(finding->stacks[ROLE_AT]);
}

void location_write_key(FILE *out, struct stack stack)
{
    struct frame frame = *location_of_stack(stack);
    frame.column = (struct optional){0};
    stack_write_key(out, (struct stack){.items = &frame, .count = 1});
}
