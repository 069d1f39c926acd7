/* Events of pools. Call them without the lock. */
#pragma once

#include "core/base/ranges.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void pool_declare(struct pool pool);
/* What is still allocated in it has leaked. */
void pool_end(struct call *call, uintptr_t address);
void suballocation_made(struct call *call, enum allocation_kind kind, struct range range,
                        const char *label);
/* Says whether there was such a part. */
bool suballocation_freed(struct call *call, uintptr_t address);
bool pool_suballocation_freed(struct call *call, uintptr_t address);
