/*
 * After each launch, its stream writes a breadcrumb to host memory. Those can still be read when a
 * kernel has faulted, and tell which launches had finished. Call these without the lock.
 */
#pragma once

#include "core/interface/call.h"
#include "core/interface/counters.h"

/* Pins the page before a launch. Later, that could wait for a kernel that waits for the host. */
void breadcrumb_prepare(struct call *call);
/* After a launch. Says whether the stream will write one. */
bool breadcrumb_drop(struct call *call);
/* Whether the launch at this moment has finished. This one works with the lock too. */
bool breadcrumb_was_reached(moment_t moment);
