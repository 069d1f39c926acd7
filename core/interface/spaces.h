/*
 * Memory spaces, and the one table of what each may do with another. spacesan.h offers the whole
 * table to programs. The checks ask it who may access what, and which memory is the host's.
 */
#pragma once

#include <stdbool.h>

enum space {
    SPACE_HOST, /* pageable */
    SPACE_PINNED,
    SPACE_MANAGED,
    SPACE_DEVICE,
    SPACE_SCRATCH, /* a kernel's shared memory, which no block lies in */
    SPACE_COUNT
};

enum relation {
    MAY_ASSIGN = 1, /* a pointer into the second space may stand for one into the first */
    MAY_ACCESS = 2, /* code that runs where the first space lives may dereference the second */
    MAY_COPY = 4,   /* a deep copy can go between the two */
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
