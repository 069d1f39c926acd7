/* Tells a GPU runtime's heap objects, which name every block, from the program's. */
#pragma once

#include "core/base/ranges.h"
#include "core/checks/leaks/frontier.h"
#include "core/heap/heap.h"

struct runtime_objects {
    struct frontier *frontier;
    struct ranges modules;
    bool is_lenient; /* whether weak evidence of ownership lets the search through */
};

/* Both functions need the lock. This one gives the runtimes' objects MARK_RUNTIME. */
void runtime_objects_mark(struct runtime_objects *runtime);

enum passage {
    PASSAGE_CLOSED,
    PASSAGE_DEAD_END, /* the object's words hold blocks, and lead to no further objects */
    PASSAGE_OPEN,
};
/* How far the program's search may follow this word into the object. */
enum passage runtime_objects_passage(struct runtime_objects *runtime, const struct scan *from,
                                     struct object object, uintptr_t word);
