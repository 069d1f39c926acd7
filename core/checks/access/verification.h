/* Checks an address that the program is about to use against the table of spaces. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/spaces.h"

/* Reports it if code that runs in `from` may not use it. Call it without the lock. */
bool verification_allows(struct call *call, enum space from, uintptr_t address);
