/* Events of contexts and devices. Call them without the lock. */
#pragma once

#include "core/interface/call.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void context_created(uintptr_t handle);
/* A context has gone, and has taken everything in it along. */
void context_destroyed(struct call *call, uintptr_t context);
void device_set_peer(struct call *call, int peer, bool accessible);
