/* The budget is the option of that name, or a share of the device's free memory if that is less. */
#include "core/strict/budget.h"

#include "core/base/compiler.h"
#include "core/base/options.h"
#include "core/interface/call.h"
#include "core/model/devices.h"
#include "core/queries/device_traits.h"

#include <stdatomic.h>

enum { SHARE_OF_FREE_MEMORY = 16 };

static PER_PROCESS atomic_size_t charged;
static PER_PROCESS atomic_bool is_withdrawn;

size_t budget_of(struct call *call)
{
    size_t wanted = (size_t)options.budget << 20;
    size_t share = device_traits(call, call->device).free_bytes / SHARE_OF_FREE_MEMORY;
    if (is_withdrawn)
        return 0;
    return share && share < wanted ? share : wanted;
}

bool budget_can_afford(size_t bytes, size_t limit)
{
    return charged + bytes <= limit;
}

void budget_charge(size_t bytes)
{
    charged += bytes;
}

void budget_refund(size_t bytes)
{
    charged -= bytes;
}

void budget_withdraw(void)
{
    is_withdrawn = true;
}

bool budget_is_withdrawn(void)
{
    return is_withdrawn;
}
