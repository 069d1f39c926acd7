/*
 * The bounds of one object of the host's heap, asked while the program runs. They include what
 * malloc has added to the request. Each function returns an empty span if it cannot tell.
 */
#pragma once

#include "core/host/address_space.h"

/* The object that begins at the address, if glibc has given it pages of its own. */
struct span object_mapped_at(uintptr_t address);
/* The object that begins at the address, if it provably ends before `end`. Call it unlocked. */
struct span object_ending_before(uintptr_t address, uintptr_t end);
/* The object that the program is giving to free or to realloc. */
struct span object_being_freed(uintptr_t address);
