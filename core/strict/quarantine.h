/* Keeps freed blocks from the runtime for a while. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/model/paddings.h"

/* Queues the padding at this address, which must be marked as freed. */
void quarantine_admit(uintptr_t address);
/* The same for one that a thread works on first. Its context cannot end between these two. */
void quarantine_expect_locked(const struct padding *padding);
void quarantine_admit_expected(const struct padding *padding);
/* Settles the blocks whose work has finished; all of them after a wait for the device. */
void quarantine_settle(struct call *call, bool device_is_idle);
/*
 * Evicts the oldest blocks until the quarantine is within its share of the budget. A real free may
 * wait for the GPU, so without `may_wait` only stream-ordered blocks are evicted.
 */
void quarantine_trim(struct call *call, size_t budget, bool may_wait);
/* Settles what it can, and evicts all that has settled. */
void quarantine_empty(struct call *call, bool device_is_idle);
/* Before a context ends: waits for the threads at work on its paddings, and admits no more. */
void quarantine_close_context(const struct call *call, uintptr_t context);
void quarantine_reopen_context(const struct call *call, uintptr_t context);
/* Ends all paddings of a destroyed context. Only their virtual memory is left to give back. */
void quarantine_drop_context(struct call *call, uintptr_t context);

bool quarantine_has_room_locked(size_t bytes, size_t budget);
/* Ends the paddings in this range whose context has ended: the runtime has reused the addresses. */
void quarantine_vacate_locked(uintptr_t start, size_t size);
/* Ends a padding that is in no queue. Its memory is the caller's to give back. */
void quarantine_forget_locked(struct padding *padding);
