/* The named ranges that the calling thread is in: NVTX, ROCTx, Kokkos's and spacesan.h's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Each domain has a stack of its own. Any address that differs from the others' stands for one. */
void scope_push(const void *domain, const char *name);
void scope_pop(const void *domain);
/*
 * A hash of the open ranges, or 0 if there are none. Digits are left out of it, or "step 1" and
 * "step 2" would make two sites.
 */
uint64_t scopes_fingerprint(void);
/* "outer/inner", or NULL. Needs the lock. */
const char *scopes_text(void);

/*
 * A framework is launching a kernel of this label, or with NULL has done so. The kernels whose
 * names have the prefix take the label, and copies that are made meanwhile count as the
 * framework's.
 */
void scope_dispatch(const char *label, const char *prefix);
bool scope_is_dispatching(void);
const char *scope_name_kernel(const char *name);
