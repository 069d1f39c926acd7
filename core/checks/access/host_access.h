/*
 * The host's own accesses to GPU memory: host-accessed-device, and use-after-free. Call these
 * without the lock, except where a name says otherwise.
 */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/process.h"
#include "core/model/blocks.h"

/*
 * For the handler of a segmentation fault: whether the host may not touch this address. It needs
 * little stack. If it returns true, the handler calls host_access_faulted.
 */
bool host_access_is_forbidden(uintptr_t address);
/* Reports the access. True if host_access_protect caused the fault, so the program can go on. */
bool host_access_faulted(struct host_fault fault);
/* The process dies of this instruction's fault. Returns whether this check has said why. */
bool host_access_explains_locked(uintptr_t instruction);

/* With rules=portable, closes device memory that the host could touch, so that it faults. */
void host_access_protect(const struct call *call, const struct allocation *allocation);
/* Opens the block to the host again. Returns whether it was closed. */
bool host_access_unprotect_locked(struct block *block);
/*
 * MPI has been given device memory that it cannot use. `block` holds the allocation. Needs the
 * lock.
 */
void host_access_report_message(const struct call *call, struct block *block,
                                const struct block *allocation);
