/* The user's own frames are those that have a line, and that no rule of frames.supp claims. */
#include "reports/symbols/locations.h"

#include "reports/symbols/cxx_names.h"
#include "reports/symbols/rules.h"

#include <stdlib.h>
#include <string.h>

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

/*
 * Parameters tell a kernel from a host function that overloads it. The host and the device have
 * different types for a lambda, so of a template only the name counts.
 */
static bool are_namesakes(const char *first, const char *second)
{
    bool have_parameters = strchr(first, '(') && strchr(second, '(');
    char *a = stable_name(first, have_parameters), *b = stable_name(second, have_parameters);
    size_t length = strcspn(a, "<");
    bool are_same = length == strcspn(b, "<") && strncmp(a, b, length) == 0;
    free(b);
    free(a);
    return are_same;
}

struct stack stack_without_stub(struct stack stack, const char *kernel)
{
    bool has_stub = kernel && stack.count > 1 && stack.items->language == FRAME_NATIVE &&
                    are_namesakes(or_empty(stack.items->function), kernel);
    return has_stub ? stack_of_callers(stack) : stack;
}

const struct frame *location_of_finding(const struct finding *finding)
{
    for (enum stack_role role = 0; role < ROLE_AT; role++)
        if (own_frame(finding->stacks[role]))
            return own_frame(finding->stacks[role]);
    struct stack at = stack_without_stub(finding->stacks[ROLE_AT], finding->kernel);
    return location_of_stack(at.count ? at : finding->stacks[ROLE_ALLOCATED]);
}

void location_write_key(FILE *out, struct stack stack)
{
    struct frame frame = *location_of_stack(stack);
    frame.column = (struct optional){0};
    stack_write_key(out, (struct stack){.items = &frame, .count = 1});
}
