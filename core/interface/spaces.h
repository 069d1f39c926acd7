/* Memory spaces, and the one table of what each may do with another. */
#pragma once

#include <stdbool.h>

enum space { SPACE_HOST, SPACE_PINNED, SPACE_MANAGED, SPACE_DEVICE, SPACE_SCRATCH, SPACE_COUNT };

enum relation {
    MAY_ASSIGN = 1, /* a pointer into the second space may stand for one into the first */
    MAY_ACCESS = 2, /* code that runs where the first space lives may dereference the second */
    MAY_COPY = 4,
};

enum { NO_DEVICE = -1 };

/* A space and, for device memory, its GPU. */
struct place {
    enum space space;
    int device;
};

bool space_allows(enum space from, enum relation relation, enum space to);
const char *space_name(enum space space);

static inline struct place place_of(enum space space, int device)
{
    return (struct place){space, space == SPACE_DEVICE ? device : NO_DEVICE};
}
