/* Asks the back end, and notes the answer in the model. */
#include "core/queries/device_traits.h"

#include "core/base/lock.h"
#include "core/model/devices.h"

static bool recall(const struct backend *backend, int device, struct device_traits *traits)
{
    SCOPED_LOCK;
    const struct device_traits *noted = device_noted_traits(backend, device);
    if (noted)
        *traits = *noted;
    return noted;
}

struct device_traits device_traits(struct call *call, int device)
{
    ASSERT_UNLOCKED();
    struct device_traits traits = {0};
    if (!device_is_tracked(device) || !call->backend->queries.describe_device ||
        recall(call->backend, device, &traits))
        return traits;
    call->backend->queries.describe_device(call, device, &traits);
    SCOPED_LOCK;
    device_note_traits(call->backend, device, traits);
    return traits;
}
