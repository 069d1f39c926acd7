/* The life of the process: start, fork and end. */
#pragma once

#include "core/record.h"

/* Runs at the first GPU call. Until then the library does next to nothing. */
void process_start(void);
/* False in a child of vfork, which shares our memory and must leave it alone. */
bool process_is_ours(void);
/* Reports, once. Async-signal-safe when the process was killed. */
void process_finish(struct ending ending, bool killed);
