/* Watches host buffers while their copies are pending. Most of it needs the lock. */
#pragma once

#include "core/interface/operations.h"
#include "core/model/blocks.h"

/* Notices a change to the source before the copy is known to be over. Pageable memory has no block.
 */
void pending_copies_watch_upload(const struct work *copy, const struct block *source,
                                 uintptr_t start, size_t size);
/* Looks at the target once the copy is over. */
void pending_copies_watch_download(const struct work *copy, uintptr_t target, uintptr_t source,
                                   size_t size);
/* Before and after the model learns of finished work: what the host may have known is let go. */
void pending_copies_drop_unsure(void);
/* Says whether pending_copies_compare_downloads_unlocked has work. */
bool pending_copies_check_finished(void);

/* Call these two without the lock. The second comes between pending_copies_forget and a free. */
void pending_copies_compare_downloads_unlocked(void);
void pending_copies_await_readers_unlocked(void);

/* The GPU may write to this host memory, or it is about to go. */
void pending_copies_forget(uintptr_t start, size_t size);
/* The work at this moment may write to any host memory. */
void pending_copies_expect_writes(uint64_t moment);
