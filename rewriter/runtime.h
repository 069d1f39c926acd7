/* The functions that checked kernels call, and the numbers by which the two agree. */
#pragma once

#include "core/interface/poison.h"
#include "rewriter/output.h"

#define POISON_WORD (POISON * 0x10001U)

/* What the functions pass on to one another about an access, in local memory. */
struct inquiry {
    struct violation violation;
    uint64_t table;
    uint32_t alignment;
    uint32_t reach;      /* how many of its bytes must be inside the bounds */
    uint32_t window_end; /* of the program's shared memory */
};

/* A row of $members, which lists the accesses of each group. */
struct member_row {
    int32_t offset;
    uint32_t width; /* 0 if it is known only at run time */
    uint32_t alignment;
    uint32_t reach; /* 0 for its width */
    uint32_t site, bit, is_last;
};
void runtime_add_member(struct output *output, struct member_row row);

/* The manner of an access is its width, with these. */
enum {
    MANNER_KIND_SHIFT = 8,
    MUST_BE_WRITTEN = 1 << 10,
    MANNER_SITE_SHIFT = 21,
    MOST_SHADOW_NUMBERS = (1 << (32 - MANNER_SITE_SHIFT)) - 1,
};

/* %time counts the barriers of the block in epochs, and those of the warp since then in ticks. */
#define ONE_TICK 0x100U
#define LAST_TICK 0xff00U
#define ONE_EPOCH 0x10000U
#define LAST_EPOCH 0xffff0000U

/* Emits the functions, and the variables that they need. */
void runtime_emit(struct output *output, const struct checked_kernel *kernel);
