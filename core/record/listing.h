/* What a program can have printed on the spot. Call these without the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/spaces.h"

void listing_of_records(enum space space, bool in_detail);
/* The allocator, which describes the GPUs, may be NULL. */
void listing_of_configuration(const struct allocator *allocator);
