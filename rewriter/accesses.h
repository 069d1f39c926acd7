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

    /* cp.async reads only this many bytes, or none if this is a predicate that holds. */
    struct tokens source_size;
    /* The whole warp runs ldmatrix or stmatrix, but only this many lanes give addresses. */
    unsigned lanes;
    /* For wmma, `width` is that of one row. This many more follow, `stride` elements apart. */
    unsigned more_rows;
    struct tokens stride;
};

enum { MOST_ACCESSES = 2 };

/* Lists the instruction's accesses, and returns the count. Those of parameters are left out. */
size_t accesses_of(const struct statement *statement, struct access accesses[MOST_ACCESSES]);
/* Whether the instruction reaches memory in a way that accesses_of does not describe. */
bool has_unknown_access(const struct statement *statement);
/* Whether the instruction may write shared memory without an update of the shadow. */
bool may_write_shared_unseen(const struct statement *statement);
/* Whether the access is to shared memory, or is generic with an origin that may be there. */
bool may_be_shared(const struct access *access);
/* Whether the access reads or updates an address that note_atomic has been given. */
bool goes_with_atomic(const struct access *access);
void note_atomic(const struct access *access);
