/* Tells a GPU runtime's heap objects, which name every block, from the program's. */
#pragma once

#include "core/base/ranges.h"
#include "core/heap/heap.h"
#include "core/heap/walk.h"

struct fence {
    struct walk *walk;
    struct ranges runtime_modules;
    bool is_lenient; /* not to a module that made nothing: it just has stale pointers */
};

/* Gives the runtimes' objects MARK_RUNTIME. */
void fence_build(struct fence *fence);

enum passage {
    PASSAGE_CLOSED,
    PASSAGE_DEAD_END, /* the object's words hold blocks, and lead to no further objects */
    PASSAGE_OPEN,
};
/* How far the program's search may follow this word into the object. */
enum passage fence_passage(struct fence *fence, const struct walk_step *from, struct object object,
                           uintptr_t word);
