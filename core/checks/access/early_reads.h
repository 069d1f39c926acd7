/*
 * Closes the pages of a pending download to the host, so that an early access faults: stream-race.
 * Call these without the lock, except where a name says otherwise.
 */
#pragma once

#include "core/host/address_space.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/process.h"

#include <stdatomic.h>

/* How many downloads have closed pages. Read it only through the inline functions below. */
extern atomic_size_t early_reads_watched;

/* Before any copy, and after one that the runtime has queued. */
void early_reads_before_copy(const struct copy *copy);
void early_reads_after_copy(const struct call *call, const struct copy *copy);

void early_reads_open_pages(void);
/* Before anything that may tell the host, in a way that we cannot see, that a download is over. */
static inline void early_reads_end_all(void)
{
    if (early_reads_watched)
        early_reads_open_pages();
}

void early_reads_end_all_locked(void);
/* After the model has learnt of a wait: opens the pages of the downloads that may be over. */
void early_reads_end_finished_locked(void);

/* Reports a use of closed pages, and opens them. It takes no lock unless it meets some. */
void early_reads_before_system_call(struct call *call, struct span bytes, bool is_write);

/* For the handler of a segmentation fault: whether closed pages may be its cause. */
bool early_reads_may_explain(uintptr_t address);
/* Reports the access, and opens the pages. Returns whether the program can go on. */
bool early_reads_faulted(struct host_fault fault);
