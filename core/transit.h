/* Watches host buffers while their copies are pending. Most of it needs the engine's lock. */
#pragma once

#include "core/activity.h"

/* Notices a change to the source before the copy is known to be over. Pageable memory has no block.
 */
void transit_watch_upload(const struct work *copy, const struct block *source, uintptr_t start,
                          size_t size);
/* Looks at the target once the copy is over. */
void transit_watch_download(const struct work *copy, uintptr_t target, uintptr_t source,
                            size_t size);
/* Before and after the model learns of finished work: what the host may have known is let go. */
void transit_drop_unsure(void);
/* Says whether transit_compare_downloads has work. */
bool transit_check_finished(void);

/* Call these two without the lock. The second comes between transit_forget and a free. */
void transit_compare_downloads(void);
void transit_await_readers(void);

/* The GPU may write to this host memory, or it is about to go. */
void transit_forget(uintptr_t start, size_t size);
/* The work at this moment may write to any host memory. */
void transit_expect_writes(uint64_t moment);
