/* The memory-space rules, after Kokkos's. */
#include "core/interface/spaces.h"

enum { NONE = 0, COPY = MAY_COPY, REACH = MAY_ACCESS | MAY_COPY, ALL = MAY_ASSIGN | REACH };

/* A row is the first space of a relation, and a column the second. */
/* clang-format off */
static const unsigned char relations[SPACE_COUNT][SPACE_COUNT] = {
    /*                 host   pinned managed device scratch */
    [SPACE_HOST]    = {ALL,   ALL,   REACH,  COPY,  NONE},
    [SPACE_PINNED]  = {REACH, ALL,   REACH,  COPY,  NONE},
    [SPACE_MANAGED] = {COPY,  REACH, ALL,    REACH, MAY_ACCESS},
    [SPACE_DEVICE]  = {COPY,  REACH, ALL,    ALL,   MAY_ACCESS},
};
/* clang-format on */

bool space_allows(enum space from, enum relation relation, enum space to)
{
    return relations[from][to] & relation;
}

const char *space_name(enum space space)
{
    static const char *const names[] = {"host", "pinned", "managed", "device", "scratch"};
    return names[space];
}
