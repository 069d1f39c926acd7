/* Compares what crosses between the host and a GPU: duplicate-copy and round-trip. */
#pragma once

#include "core/copies.h"
#include "core/findings.h"

/* Around a copy, with the first byte of each side. Call all three without the engine's lock. */
void contents_before(struct call *call, struct copy *copy, uintptr_t to);
void contents_after(struct call *call, const struct copy *copy, uintptr_t to, uintptr_t from);
/* An asynchronous download to pinned memory has finished. */
void contents_note_download(const struct work *copy, uintptr_t host, uintptr_t device, size_t size);
