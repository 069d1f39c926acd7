/* The stream captures that are open in the process. Needs the lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The graph is the one that the program supplied to capture into, or 0. */
void captures_add(uintptr_t graph);
/* Says whether the program had supplied this graph. */
bool captures_remove(uintptr_t graph);
/* This one needs no lock. */
bool captures_are_open(void);
