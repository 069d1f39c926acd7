/* Look-ups of paddings for callers that go on to a runtime. Call these without the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/model/paddings.h"

/* Whether the runtime owns the address only because of strict mode. */
bool padding_hides(uintptr_t address);
/* The bounds that the program knows of the padded block at this address. False if there is none. */
bool padding_user_range(uintptr_t address, uintptr_t *start, size_t *size);
/* Where the runtime's allocation begins, if a padded block begins at this address. Else 0. */
uintptr_t padding_runtime_start(uintptr_t address);
/* Replaces the copy, which begins as all zero, by one of the back end's next padding. */
bool padding_next(const struct backend *backend, struct padding *copy);
