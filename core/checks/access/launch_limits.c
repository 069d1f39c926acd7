/* Compares a launch's shape with the limits of its device and its kernel. */
#include "core/checks/access/launch_limits.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/findings/findings.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/stacks/scopes.h"
#include "core/stacks/stacks.h"

/* One of a launch's sizes, and its limit. A limit of 0 is unknown. */
struct measure {
    enum finding_reason reason;
    uint64_t asked, limit;
    const char *axis;
};

static uint64_t product(const unsigned sizes[3])
{
    return (uint64_t)sizes[0] * sizes[1] * sizes[2];
}

/* The index of the first axis on which the grid or the block is empty, or -1. */
static int empty_axis(const struct launch *launch)
{
    for (int i = 0; i < 3; i++)
        if (!launch->grid[i] || !launch->block[i])
            return i;
    return -1;
}

COLD static void report(struct call *call, const struct launch *launch, struct measure measure)
{
    stack_of(call);
    struct finding finding = finding_in_call(call, measure.reason, NULL);
    finding.key.kernel = scope_name_kernel(kernel_name(launch->kernel));
    finding_add_detail(&finding, DETAIL_NUMBER("asked", measure.asked));
    finding_add_detail(&finding, DETAIL_NUMBER("limit", measure.limit));
    if (measure.axis)
        finding_add_detail(&finding, DETAIL_TEXT("axis", measure.axis));
    SCOPED_LOCK;
    findings_add(&finding);
}

/* Reports the first limit that the launch exceeds. */
static void check_sizes(struct call *call, const struct launch *launch,
                        const struct launch_limits *limits)
{
    const unsigned *block = launch->block, *grid = launch->grid;
    const struct measure measures[] = {
        {REASON_INVALID_LAUNCH_THREADS, product(block), limits->threads},
        {REASON_INVALID_LAUNCH_BLOCK, block[0], limits->block[0], .axis = "x"},
        {REASON_INVALID_LAUNCH_BLOCK, block[1], limits->block[1], .axis = "y"},
        {REASON_INVALID_LAUNCH_BLOCK, block[2], limits->block[2], .axis = "z"},
        {REASON_INVALID_LAUNCH_GRID, grid[0], limits->grid[0], .axis = "x"},
        {REASON_INVALID_LAUNCH_GRID, grid[1], limits->grid[1], .axis = "y"},
        {REASON_INVALID_LAUNCH_GRID, grid[2], limits->grid[2], .axis = "z"},
        {REASON_INVALID_LAUNCH_LAUNCH_BOUNDS, product(block), limits->kernel_threads},
        {REASON_INVALID_LAUNCH_SHARED_MEMORY, launch->shared_bytes, limits->shared_bytes},
        {REASON_INVALID_LAUNCH_COOPERATIVE, launch->cooperative ? product(grid) : 0,
         limits->resident_blocks},
    };
    for (size_t i = 0; i < LENGTH(measures); i++) {
        if (measures[i].limit && measures[i].asked > measures[i].limit) {
            report(call, launch, measures[i]);
            return;
        }
    }
}

NOINLINE void launch_limits_check(struct call *call, const struct launch *launch)
{
    static const char *const axes[] = {"x", "y", "z"};
    ASSERT_UNLOCKED();
    if (!launch->function || !call->backend->queries.launch_limits)
        return;
    struct launch_limits limits = {0};
    call->backend->queries.launch_limits(call, launch, &limits);
    int axis = empty_axis(launch);
    if (axis < 0) {
        check_sizes(call, launch, &limits);
        return;
    }
    /* These two are only suspects, because an empty launch is often how a program does nothing. */
    enum finding_reason reason =
        launch->grid[axis] ? REASON_INVALID_LAUNCH_EMPTY_BLOCK : REASON_INVALID_LAUNCH_EMPTY_GRID;
    report(call, launch, (struct measure){.reason = reason, .axis = axes[axis]});
}
