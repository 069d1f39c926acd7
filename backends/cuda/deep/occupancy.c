/*
 * Left to itself, the assembler gives the checks' cold code so many registers that far fewer blocks
 * run at once. So a checked kernel gets a limit. It begins with a few more registers than the
 * original has, which decides how many blocks fit on a multiprocessor. It is then raised as far as
 * that many blocks still fit. A cooperative launch must lose no block, so it begins with the
 * original's count.
 */
#include "backends/cuda/deep/occupancy.h"

#include "core/base/rounding.h"
#include "core/interface/checked_kernels.h"

/* A multiprocessor has four quarters, each with its own registers and its share of the warps. */
enum {
    QUARTERS = 4,
    REGISTERS_PER_LANE = 16384 / WARP_SIZE, /* of one quarter */
    REGISTER_STEP = 8,                      /* a thread gets a multiple of this */
    MOST_REGISTERS = 255,
    MOST_BLOCKS = 32,
};

static unsigned lesser(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

unsigned occupancy_most_registers(const struct deep_context *context, const struct launch *launch,
                                  unsigned registers)
{
    enum { FOR_CHECKS = 20 };
    unsigned wanted = round_up(registers + (launch->cooperative ? 0 : FOR_CHECKS), REGISTER_STEP);
    unsigned warps_per_block = (threads_of(launch) + WARP_SIZE - 1) / WARP_SIZE;
    unsigned warps = REGISTERS_PER_LANE / (wanted ? wanted : REGISTER_STEP) * QUARTERS;
    unsigned blocks = lesser(lesser(warps, context->most_warps) / warps_per_block, MOST_BLOCKS);
    unsigned warps_per_quarter =
        ((blocks ? blocks : 1) * warps_per_block + QUARTERS - 1) / QUARTERS;
    return lesser(round_down(REGISTERS_PER_LANE / warps_per_quarter, REGISTER_STEP),
                  MOST_REGISTERS);
}

size_t shared_bytes_with_shadow(const struct launch *launch, size_t static_bytes)
{
    size_t own = round_up(launch->shared_bytes, sizeof(uint64_t));
    return own + SHADOW_SCALE * (static_bytes + own + MOST_RESERVED_SHARED);
}

bool occupancy_has_room_for_shadow(const struct deep_context *context, const struct launch *launch,
                                   size_t static_bytes)
{
    enum { SLACK = 16 }; /* the checks' own array may move the end of the static shared memory */
    return static_bytes + SLACK + shared_bytes_with_shadow(launch, static_bytes) <=
           context->most_shared_bytes;
}

bool occupancy_fits(const struct call *call, const struct launch *launch, CUfunction function,
                    size_t shared_bytes)
{
    if (!launch->cooperative)
        return true;
    int blocks = 0, threads = (int)threads_of(launch);
    DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(&blocks, function, threads, shared_bytes);
    uint64_t multiprocessors =
        cuda_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, call->device);
    return multiprocessors * blocks >=
           (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
}
