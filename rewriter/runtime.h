/* The functions that checked kernels call, and the numbers by which the two agree. */
#pragma once

#include "core/interface/poison.h"
#include "rewriter/output.h"

#define POISON_WORD (POISON * 0x10001U)

/* What the functions are told of an access. Each function has one at %inquiry, in local memory. */
struct inquiry {
    struct violation violation;
    uint64_t table;
    uint32_t alignment;
    uint32_t reach;      /* how many of its bytes must be inside the bounds */
    uint32_t window_end; /* of the program's shared memory */
};

/* Emits a store of the operand into a field of the inquiry. */
#define INQUIRE(output, field, operand)                                                        \
    inquiry_set(output, offsetof(struct inquiry, field), sizeof(((struct inquiry *)0)->field), \
                operand)
void inquiry_set(struct output *output, size_t offset, size_t size, const char *operand);
/* Emits the stores of what every violation has. The address has 64 bits. */
void inquiry_describe(struct output *output, const char *address, const char *width, unsigned site);

/* $shadow_access's manner is the width, with these. */
enum {
    MANNER_KIND_SHIFT = 8,
    MUST_BE_WRITTEN = 1 << 10,
    MANNER_SITE_SHIFT = 21,
    MOST_SHADOW_NUMBERS = (1 << (32 - MANNER_SITE_SHIFT)) - 1,
};

enum { SHADOW_RACE = 1 << 10, SHADOW_UNWRITTEN = 1 << 11 };

/* %time counts the barriers of the block in epochs, and those of the warp since then in ticks. */
#define ONE_TICK 0x100U
#define LAST_TICK 0xff00U
#define ONE_EPOCH 0x10000U
#define LAST_EPOCH 0xffff0000U

/* Emits the functions, and the variables that they need. */
void runtime_emit(struct output *output, const struct checked_kernel *kernel);
