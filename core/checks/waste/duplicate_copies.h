/* Compares what crosses between the host and a GPU: duplicate-copy and round-trip. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

/* Around a copy, with the first byte of each side. Call all three without the lock. */
void duplicates_before_copy(struct call *call, struct copy *copy, uintptr_t to);
void duplicates_after_copy(struct call *call, const struct copy *copy, uintptr_t to,
                           uintptr_t from);
/* An asynchronous download to pinned memory has finished. */
void duplicates_note_download(const struct work *copy, uintptr_t host, uintptr_t device,
                              size_t size);
