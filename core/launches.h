/* Kernel launches. Call them without the engine's lock. */
#pragma once

#include "core/call.h"

void launches_made(const struct call *call, uint64_t count, enum outcome outcome);
