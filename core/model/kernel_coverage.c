/* A kernel that lacks only some checks counts as checked, and has a row as well. */
#include "core/model/kernel_coverage.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/interface/checked_kernels.h"

static PER_PROCESS uint64_t checked_count;
static PER_PROCESS struct table gaps;

static void count_gap(const char *name, enum obstacle obstacle)
{
    struct unchecked_key key = {name, obstacle};
    struct unchecked_kernel *row = table_obtain(&gaps, &key, sizeof key, sizeof *row);
    if (row)
        row->launches++;
}

void kernel_coverage_count(const char *name, const struct checked_kernel *checked,
                           enum obstacle obstacle)
{
    ASSERT_LOCKED();
    if (!checked) {
        count_gap(name, obstacle ? obstacle : OBSTACLE_NOT_CUDA);
        return;
    }
    checked_count++;
    for (enum obstacle each = FIRST_PARTIAL_OBSTACLE; each < OBSTACLE_COUNT; each++)
        if (checked->partial_obstacles >> each & 1)
            count_gap(name, each);
}

uint64_t kernel_coverage_checked(void)
{
    return checked_count;
}

const struct table *kernel_coverage_gaps(void)
{
    return &gaps;
}
