/* Superseded by events.h. */
#pragma once

#include "core/events/events.h"

void stream_drained(struct call *call);
bool wait_now(struct call *call, enum wait_kind kind);
