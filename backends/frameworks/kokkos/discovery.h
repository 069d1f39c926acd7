/* Whether a Kokkos that asks for its tool is to be told of us. */
#pragma once

#include <stdbool.h>

/* `name` is the variable that it asks for, and lies among its own constants. */
bool kokkos_wants_variable(const char *name);
