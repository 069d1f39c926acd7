/* Tells a GPU runtime's heap objects, which name every block, from the program's. */
#pragma once

#include "core/walk.h"

struct fence {
    struct walk *walk;
    struct ranges runtime_modules;
    bool is_lenient; /* not to a module that made nothing: it just has stale pointers */
};

/* Gives the runtimes' objects MARK_RUNTIME. */
void fence_build(struct fence *fence);
/* Whether the program's search must not follow this word into the object. */
bool fence_stops(struct fence *fence, const struct step *from, struct object object,
                 uintptr_t word);
