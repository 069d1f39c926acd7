/* What keeps a block or a resource alive, as far as the leak check knows. */
#pragma once

#include <stdint.h>

struct ownership {
    uintptr_t context; /* destroying this context destroys it too; 0 if nothing does */
    uintptr_t holder;  /* the global that its address was found in, or 0 */
};
