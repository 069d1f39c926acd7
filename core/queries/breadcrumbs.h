/* Has each stream tell the host how far it got, which outlasts a fault. */
#pragma once

#include "core/interface/call.h"

/* After a launch, without the lock. Says whether it dropped one. */
bool breadcrumb_drop(struct call *call);
/* Whether the launch at this moment has left its mark. Needs the lock. */
bool breadcrumb_was_reached(uint64_t moment);
/* Before a launch: to pin the page may wait for the device, and so for a kernel that waits for the
 * host. */
void breadcrumb_prepare(struct call *call);
