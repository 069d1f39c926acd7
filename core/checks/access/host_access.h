/* The host's own accesses to GPU memory: host-accessed-device, and use-after-free. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/process.h"
#include "core/model/blocks.h"

/* These two are for a signal handler. The first needs little stack, and comes before the second. */
bool host_access_is_forbidden(uintptr_t address);
/* Says whether the fault was of our making, and the program can go on. */
bool host_access_faulted(struct host_fault fault);
/* The process dies of this instruction's fault. Says whether a finding tells why. Needs the lock.
 */
bool host_access_explains_locked(uintptr_t instruction);

/* With rules=portable, device memory that the host could touch is made to fault. No lock. */
void host_access_protect(const struct call *call, const struct allocation *allocation);
/* Says whether it was protected. Needs the lock. */
bool host_access_unprotect_locked(struct block *block);
