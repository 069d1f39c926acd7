/* The one stream that spacesan has for its own work in each context. Call without the lock. */
#pragma once

#include <stdint.h>

/* 0 if there is none yet. */
uintptr_t own_stream_of(uintptr_t context);
/* A stream of 0 forgets it. */
void own_stream_set(uintptr_t context, uintptr_t stream);
