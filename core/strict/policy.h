/* Gives blocks guard pages, red zones and poison. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

/* Whether any part is on that pads, poisons or holds back blocks. */
bool strict_changes_blocks(void);

/*
 * Returns how many bytes to ask the runtime for. If it has set the allocation's address, the block
 * is guarded and the runtime is not to be asked.
 */
size_t strict_plan(struct call *call, struct allocation *allocation);
/* Rows to add to a pitched allocation. */
size_t strict_spare_rows(const struct call *call);
/* After a request has failed: gives back what it can, and says whether to ask again, unpadded. */
bool strict_gives_way(struct call *call, struct allocation *allocation, enum outcome outcome);
/* Poisons what the runtime has handed out, and moves the address behind the front zone. */
void strict_apply_padding(struct call *call, struct allocation *allocation);

/* May take the free over, or change the address that the runtime is to get. */
void strict_release(struct call *call, struct release *release, bool is_valid);
/* After the block's record has become history. */
void strict_released(struct call *call, const struct release *release);

/* The bytes that strict mode may hold on the call's device. */
size_t strict_budget(struct call *call);
void strict_context_ended(struct call *call, uintptr_t context);
/* The call's device may now reach the peer's guarded blocks. */
void strict_grant_peer(struct call *call, int peer);
/* Whether the address lies in a live block that has guard pages. */
bool strict_guards(uintptr_t address);
/* The program is about to export this memory. */
void strict_warn_of_export(uintptr_t address);
/* It has made a pool whose blocks it can export. */
void strict_note_shared_pool(void);

/* How many blocks got guard pages, only red zones, and neither. Needs the lock. */
extern struct strict_blocks {
    uint64_t guarded, zoned, plain;
} strict_blocks;
