/* Descriptions of kernels, and the handles that stand for them. */
#include "core/model/kernels.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/events/events.h"
#include "core/interface/operations.h"

const struct kernel *kernel_described(struct kernel kernel, const struct parameter *parameters,
                                      size_t count)
{
    SCOPED_LOCK;
    return kernel_describe(kernel, parameters, count);
}

void kernel_handle_resolved(uintptr_t handle, const struct kernel *kernel)
{
    SCOPED_LOCK;
    kernel_bind(handle, kernel);
}

NOINLINE static const struct kernel *look_up(uintptr_t handle)
{
    SCOPED_LOCK;
    return kernel_of_handle(handle);
}

const struct kernel *kernel_behind_handle(uintptr_t handle)
{
    const struct kernel *kernel = kernel_memoised(handle);
    return kernel ? kernel : look_up(handle);
}

void kernel_handles_expired(void)
{
    SCOPED_LOCK;
    kernels_unbind_all();
}
