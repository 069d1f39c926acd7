/*
 * Watches the host's buffers of asynchronous copies: stream-race if a source changes too early.
 * Needs the lock, except where a name says otherwise.
 */
#pragma once

#include "core/interface/counters.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"

/* Hashes the source, to notice a change before the copy is over. `source` is NULL if pageable. */
void pending_copies_watch_upload(const struct work *copy, const struct block *source,
                                 uintptr_t start, size_t size);
/* Once the copy is over, its bytes go to the checks for poison and for duplicates. */
void pending_copies_watch_download(const struct work *copy, uintptr_t target, uintptr_t source,
                                   size_t size);
/* Before the model learns of a wait: drops the copies whose end the host may have learnt unseen. */
void pending_copies_drop_unsure(void);
/*
 * After the wait: checks the copies that are now over. If this returns true, call
 * pending_copies_compare_downloads_unlocked.
 */
bool pending_copies_check_finished(void);
void pending_copies_compare_downloads_unlocked(void);

/* Between pending_copies_forget and a free: waits for threads that are still hashing a download. */
void pending_copies_await_readers_unlocked(void);

/* The GPU may write to this host memory, or it is about to be freed. */
void pending_copies_forget(uintptr_t start, size_t size);
/*
 * The same, before the runtime gets work that may write there. The work can run, and another thread
 * can wait for the device, before the runtime's call has returned.
 */
void pending_copies_forget_early_unlocked(uintptr_t start, size_t size);
/* The work at this moment may write to any host memory. */
void pending_copies_expect_writes(moment_t moment);
