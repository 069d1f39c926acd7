/* The names and argument layouts of kernels. Needs the lock. */
#pragma once

#include "core/interface/operations.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Past MOST_PARAMETERS, or with NULL for them, the kernel has no layout. */
const struct kernel *kernel_describe(struct kernel kernel, const struct parameter *parameters,
                                     size_t count);
/* The kernel that a runtime's handle stands for, or NULL. */
const struct kernel *kernel_of_handle(uintptr_t handle);
/* What kernel_of_handle has answered before, or NULL. This one needs no lock. */
const struct kernel *kernel_memoised(uintptr_t handle);
bool kernel_is_bound(uintptr_t handle);
void kernel_bind(uintptr_t handle, const struct kernel *kernel);
/* After an unload, any handle may come to stand for another kernel. */
void kernels_unbind_all(void);
