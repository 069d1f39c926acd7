/* Descriptions of kernels, and the handles that stand for them. */
#include "core/model/kernels.h"
#include "core/events/events.h"
#include "core/interface/operations.h"

const struct kernel *kernel_described(struct kernel kernel, const struct parameter *parameters,
                                      size_t count)
{
    return kernel_describe(kernel, parameters, count);
}

void kernel_handle_resolved(uintptr_t handle, const struct kernel *kernel)
{
    kernel_bind(handle, kernel);
}

const struct kernel *kernel_behind_handle(uintptr_t handle)
{
    return kernel_of_handle(handle);
}

void kernel_handles_expired(void)
{
    kernels_unbind_all();
}
