/* The hook on a device's reset, which destroys all that the device holds. */
#include "backends/hip/device_ops.h"
#include "backends/hip/hooks.h"

HIP_LASTING_HOOK(hipDeviceReset)
{
    context_ending(call, hip_context(call));
    hipError_t result = FORWARD();
    if (result == hipSuccess) {
        hip_forget_device_ops(hip_context(call));
        context_destroyed(call, hip_context(call), true);
    } else {
        context_survived(call, hip_context(call));
    }
    return result;
}
