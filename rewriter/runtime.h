/* The functions that checked kernels call, and the numbers by which the two agree. */
#pragma once

#include "core/interface/poison.h"
#include "rewriter/output.h"

#define POISON_WORD (POISON * 0x10001U)

/* What the functions of runtime.ptx tell one another about an access. It lies in local memory. */
struct inquiry {
    struct violation violation;
    uint64_t seen; /* the address of the violation's cell in $seen */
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
    uint32_t reach; /* as in struct inquiry, or 0 for the whole width */
    uint32_t site;
    uint32_t bit;     /* that $judge_group returns if the access is bad */
    uint32_t is_last; /* of its group */
};
void runtime_add_member(struct output *output, struct member_row row);

/* An access's manner is one word: its width, its site_access, a flag and its shadow number. */
enum {
    MANNER_KIND_SHIFT = 8,
    MUST_BE_WRITTEN = 1 << 10,
    MANNER_SITE_SHIFT = 21,
    MOST_SHADOW_NUMBERS = (1 << (32 - MANNER_SITE_SHIFT)) - 1,
};

/* %time has two counts: epochs for the block's barriers, and ticks for the warp's in this epoch. */
#define ONE_TICK 0x100U
#define LAST_TICK 0xff00U
#define ONE_EPOCH 0x10000U
#define LAST_EPOCH 0xffff0000U

/* Emits the functions, and the variables that they need. */
void runtime_emit(struct output *output, const struct checked_kernel *kernel);
