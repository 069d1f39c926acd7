/* Events that order work, or tell the host that work is over. Call them without the lock.
 */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

/* A synchronisation, or a query. */
void wait_begin(struct wait *wait);
void wait_end(struct call *call, const struct wait *wait, enum outcome outcome);
/* The call has waited for all that comes before its own work. */
void stream_drained(struct call *call);
/* A wait of our own. False if it failed, or could not be made. */
bool wait_now(struct call *call, enum wait_kind kind);

void event_recorded(struct call *call, uintptr_t event, enum outcome outcome);
/* The call's stream waits for the event or, with 0, for something that we cannot follow. */
void event_awaited(struct call *call, uintptr_t event, enum outcome outcome);
/* The event may from now on stand for any work. */
void event_escaped(uintptr_t event);
/* The stream will call the host, or write a flag that it can see. */
void stream_signals_host(struct call *call, enum outcome outcome);
/* The call may have waited for any work. */
void streams_assume_finished(void);
