/* The hooked calls that the calling thread is in. */
#pragma once

struct call;

void open_calls_push(const struct call *call);
void open_calls_pop(void);
/* The outermost of them, or NULL. */
const struct call *open_calls_outermost(void);
