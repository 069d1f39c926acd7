/* Finds writes to strict mode's red zones and to freed blocks: out-of-bounds and use-after-free. */
#pragma once

#include "core/findings/findings.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/model/blocks.h"
#include "core/model/paddings.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reports a change to the red zones, or to the poison in a freed block. */
void red_zones_check(struct call *call, const struct padding *padding);

bool red_zones_poison_freed(struct call *call, const struct padding *padding, bool in_stream);

void red_zones_check_freed(struct call *call, const struct padding *padding);

/* These need the lock. */

/* A finding for bytes that changed, at the launches since a moment that were given the block. */
struct finding red_zones_blame(const struct call *call, enum finding_kind kind,
                               const struct block *block, uint64_t since);

void red_zones_note_launch(const struct block *block, bool site_is_new);

/* Copies out a padding that is due and whose launches have finished. False if there is none. */
bool red_zones_take_due(const struct backend *backend, struct padding *into);
