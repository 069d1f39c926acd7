/* The stream captures that are open in the process. Needs the lock. */
#pragma once

#include "core/interface/operations.h"

#include <stdbool.h>
#include <stdint.h>

/*
 * A wait for the whole device would spoil a capture of any thread, so the two keep each other out.
 * This counts a capture that is about to begin, and returns once strict mode's waits are over.
 */
void captures_add_unlocked(void);
/* These two need no lock. A wait may go ahead only if this returns true, and must then be ended. */
bool captures_begin_device_wait(void);
void captures_end_device_wait(void);

/* The program has supplied this graph to capture into. */
void captures_note_supplied(uintptr_t graph);
/* Says whether the program had supplied this graph. */
bool captures_remove(uintptr_t graph);
/* This one needs no lock. */
bool captures_are_open(void);

/* A graph that is read back does not say who captured its kernels, so the last capture of each is
 * kept. */
void captures_note_kernel(const struct work *launch);
/* Its api is NULL if no kernel of this name was captured. */
struct work captures_of_kernel(const char *name);
