/*
 * Finds writes to strict mode's red zones and to freed blocks: out-of-bounds and use-after-free.
 * Call these without the lock, except where a name says otherwise.
 */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/model/blocks.h"
#include "core/model/paddings.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads the red zones back, and reports a change. Here and below, the padding may be a copy. */
void red_zones_check(struct call *call, const struct padding *padding);
/* Fills a freed block with poison. False if that failed. */
bool red_zones_poison_freed(struct call *call, const struct padding *padding, bool in_stream);
/* Reads a freed block back, and reports a change to its poison. */
void red_zones_check_freed(struct call *call, const struct padding *padding);

/* The byte at `changed`, in the red zone behind the suballocation at `address`, is not poison. */
void red_zones_report_suballocation(const struct call *call, uintptr_t address, uintptr_t changed);

/* A launch has been noted in the block's activity, which may make its red zones due for a check. */
void red_zones_note_launch_locked(const struct block *block, bool site_is_new);
/*
 * Copies out a padding that is due and whose launches have finished, and adds the thread to
 * padding_readers. False if there is none.
 */
bool red_zones_take_due(const struct backend *backend, struct padding *into);
