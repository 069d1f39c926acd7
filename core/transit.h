/* Watches pinned buffers while their copies are pending. Needs the engine's lock. */
#pragma once

#include "core/activity.h"

/* Notices a change to the source before the host can know that the copy is over. */
void transit_watch_upload(const struct work *copy, const struct block *source, uintptr_t start,
                          size_t size);
/* Looks at the target once the copy is over. */
void transit_watch_download(const struct work *copy, uintptr_t target, uintptr_t source,
                            size_t size);
/* Before and after the model learns of finished work: what the host may have known is let go. */
void transit_drop_unsure(void);
void transit_check_finished(void);

/* The GPU may write to this host memory, or it is about to go. */
void transit_forget(uintptr_t start, size_t size);
/* The work at this moment may write to any host memory. */
void transit_expect_writes(uint64_t moment);
