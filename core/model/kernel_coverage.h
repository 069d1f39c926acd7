/* Which launches ran with checks inside, and why the others did not. Needs the lock. */
#pragma once

#include "core/base/table.h"
#include "core/interface/checked_kernels.h"

struct unchecked_kernel {
    struct entry entry;
    struct unchecked_key {
        const char *kernel;
        uintptr_t obstacle;
    } key;
    uint64_t launches;
};

/* Counts a launch. The obstacle matters only if there is no description of a checked kernel. */
void kernel_coverage_count(const char *name, const struct checked_kernel *checked,
                           enum obstacle obstacle);
uint64_t kernel_coverage_checked(void);
/* Its rows are of struct unchecked_kernel. */
const struct table *kernel_coverage_gaps(void);
