/* The stream and events for our own work in each context. Call these without the lock. */
#pragma once

#include <stdint.h>

/* 0 if there is none yet. */
uintptr_t own_stream_of(uintptr_t context);
void own_stream_set(uintptr_t context, uintptr_t stream);

/* The number is below OWN_EVENTS. 0 if there is no such event yet. */
uintptr_t own_event_of(uintptr_t context, unsigned number);
/* Returns the event that now has the number. If it is another, the caller destroys its own. */
uintptr_t own_event_offer(uintptr_t context, unsigned number, uintptr_t event);

/* The context has ended, and its handles with it. */
void own_handles_forget(uintptr_t context);
