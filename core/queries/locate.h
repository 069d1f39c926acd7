/* Asks a runtime where an address lies. Call it without the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"

/* For an address in no live block. The runtime's answer is corrected by what it cannot know. */
enum whereabouts locate_address(const struct call *call, uintptr_t address,
                                struct location *location);
