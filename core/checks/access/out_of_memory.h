/* The kind out-of-memory. Call it without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/spaces.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void out_of_memory_report(struct call *call, struct place place, size_t size);
/* A pool has given up on a request. Its name must last as long as the process. */
void out_of_memory_report_pool(struct call *call, struct place place, size_t size,
                               const char *pool);
