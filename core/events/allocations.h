/* Superseded by events.h. */
#pragma once

#include "core/events/events.h"

void allocations_drop_module(uintptr_t module);
