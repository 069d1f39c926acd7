/* Hooks on ROCTx, AMD's counterpart of NVTX, which is an ordinary library. */
#include "backends/common/annotations.h"
#include "core/events/events.h"
#include "shim/hooks/hook.h"

static char domain;

HOOK(annotations_backend, int, 0, HOOK_PASSIVE, roctxRangePushA, (const char *, text))
{
    region_entered(&domain, text);
    return FORWARD(text);
}

HOOK(annotations_backend, int, 0, HOOK_PASSIVE, roctxRangePop)
{
    region_left(&domain);
    return FORWARD();
}
