/* Hooks on ROCTx, AMD's counterpart of NVTX, which is an ordinary library. */
#include "backends/common/annotations.h"
#include "core/stacks/scopes.h"
#include "shim/hooks/hook.h"

static char domain;

HOOK(annotations_backend, int, 0, HOOK_PASSIVE, roctxRangePushA, (const char *, text))
{
    scope_push(&domain, text);
    return FORWARD(text);
}

HOOK(annotations_backend, int, 0, HOOK_PASSIVE, roctxRangePop)
{
    scope_pop(&domain);
    return FORWARD();
}
