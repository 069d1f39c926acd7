/* Calls nest where a runtime runs the program's own code, as in an OpenMP region on the host. */
#include "shim/process/open_calls.h"

#include "core/base/compiler.h"
#include "core/interface/call.h"

#include <stddef.h>

static PER_THREAD int depth;
static PER_THREAD const struct call *outermost;

void open_calls_push(const struct call *call)
{
    if (depth++ == 0)
        outermost = call;
}

void open_calls_pop(void)
{
    depth--;
}

const struct call *open_calls_outermost(void)
{
    return depth ? outermost : NULL;
}
