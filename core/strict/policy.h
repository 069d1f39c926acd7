/* Gives blocks guard pages, red zones and poison. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

/* Whether any feature is on that pads, poisons or holds back blocks. */
bool strict_changes_blocks(void);
/* Whether strict_changes_blocks holds, and this call's back end can do such work now. */
bool strict_applies(const struct call *call);

/*
 * Returns how many bytes to ask the runtime for. If it has set allocation->guard, it has mapped the
 * block itself, and the runtime is not to be asked.
 */
size_t strict_plan(struct call *call, struct allocation *allocation);
/* Rows to add to a pitched allocation. */
size_t strict_spare_rows(const struct call *call);
/* A request has found no memory: empties the quarantine, and drops the request's padding. */
void strict_give_way(struct call *call, struct allocation *allocation, bool device_is_idle);
/* Poisons what the runtime has handed out, and moves the address behind the front red zone. */
void strict_apply_padding(struct call *call, struct allocation *allocation);
/* The program has created a pool whose blocks it can export. */
void strict_note_shared_pool(void);

/* How many blocks got guard pages, only red zones, and neither. */
struct strict_counts {
    uint64_t guarded, zoned, plain;
};
struct strict_counts strict_counts_locked(void);
