/* The budget is the option of that name, or a share of the device's free memory if that is less. */
#include "core/strict/budget.h"

#include "core/base/compiler.h"
#include "core/base/options.h"
#include "core/base/tracking.h"
#include "core/interface/call.h"
#include "core/queries/device_traits.h"

#include <stdatomic.h>

enum { SHARE_OF_FREE_MEMORY = 16 };

static PER_PROCESS atomic_size_t charged, last_share;
static PER_PROCESS atomic_bool is_withdrawn;

static size_t budget_within(size_t share)
{
    size_t wanted = (size_t)options.budget << 20;
    if (is_withdrawn)
        return 0;
    return share && share < wanted ? share : wanted;
}

size_t budget_of(struct call *call)
{
    size_t share = device_traits(call, call->device).free_bytes / SHARE_OF_FREE_MEMORY;
    last_share = share;
    return budget_within(share);
}

size_t budget_as_last_asked(void)
{
    return budget_within(last_share);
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
    tracking_notice(
        "memory ran short, so strict mode gave back what it held and padded no further blocks");
}

bool budget_is_withdrawn(void)
{
    return is_withdrawn;
}
