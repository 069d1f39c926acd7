/* The stream captures that are open in the process. Needs the lock. */
#pragma once

#include "core/interface/operations.h"

#include <stdbool.h>
#include <stdint.h>

/* The graph is the one that the program supplied to capture into, or 0. */
void captures_add(uintptr_t graph);
/* Says whether the program had supplied this graph. */
bool captures_remove(uintptr_t graph);
/* This one needs no lock. */
bool captures_are_open(void);

/* A graph that is read back does not say who captured its kernels, so the last capture of each is
 * kept. */
void captures_note_kernel(const struct work *launch);
/* Its api is NULL if no kernel of this name was captured. */
struct work captures_of_kernel(const char *name);
