/* Which line of a stack, or of a finding, is the one for the user to look at. */
#pragma once

#include "reports/model/findings.h"

/* Whether it has a line, in a source that the user has written. */
bool frame_is_own(const struct frame *frame);
/* The innermost frame in the user's own sources, or else the top, which an empty stack has too. */
const struct frame *location_of_stack(struct stack stack);
/*
 * A launch passes through a stub, which has the kernel's name and line but is not to blame. The
 * kernel may be NULL.
 */
struct stack stack_without_stub(struct stack stack, const char *kernel);
/* The user's line inside the kernel, if it has one, and else that of its call. */
const struct frame *location_of_finding(const struct finding *finding);
/* Writes a text that is the same for stacks whose location is the same line. */
void location_write_key(FILE *out, struct stack stack);
