/* What an instruction does to memory. */
#pragma once

#include "rewriter/syntax.h"

struct access {
    struct address address;
    enum ptx_space space; /* constant memory counts as global, where the output reads it */
    enum site_access kind;
    unsigned width, alignment; /* in bytes */
    struct tokens value;       /* what is loaded or stored; empty if no register has it */
    unsigned element_bits;

    /* cp.async reads only this many bytes or, if it is a predicate, none while that holds. */
    struct tokens source_size;
    /* ldmatrix and stmatrix: the whole warp must run it, and only the first lanes give addresses.
     */
    unsigned lanes;
    /* wmma: `width` is that of one row, and this many more follow, each a stride of elements on. */
    unsigned more_rows;
    struct tokens stride;
};

enum { MOST_ACCESSES = 2 };

/* Returns how many there are. The accesses of parameters do not count. */
size_t accesses_of(const struct statement *statement, struct access accesses[MOST_ACCESSES]);
/* Whether it reaches memory in a way that accesses_of does not describe. */
bool has_unknown_access(const struct statement *statement);
/* Whether it may write shared memory without the shadow's knowledge. */
bool may_write_shared_unseen(const struct statement *statement);
/* Whether the access is to shared memory, or is generic and of no origin that rules that out. */
bool may_be_shared(const struct access *access);
/* Whether it is an atomic operation, or a plain load of an address that one of those noted has. */
bool goes_with_atomic(const struct access *access);
void note_atomic(const struct access *access);
