/* A report needs more stack than a signal handler or a small thread may have. */
#pragma once

/* Calls the function on a stack of its own, with all signals blocked. Async-signal-safe. */
void roomy_stack_call(void (*function)(void *), void *data);
