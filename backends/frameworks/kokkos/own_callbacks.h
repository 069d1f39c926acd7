/* The callbacks that a program sets before Kokkos starts, which loading a tool overwrites. */
#pragma once

#include "core/host/address_space.h"

/* Kokkos keeps its callbacks among these variables. Says whether they could be copied. */
bool own_callbacks_save(struct span variables);
/*
 * Finds Kokkos's table by its first entry, and gives the visitor each entry that the program had
 * set. Returns the table, or NULL if nothing was saved.
 */
void **own_callbacks_visit(const void *first, void (*visit)(void **entry, void *own));
