/* A back end with no runtime behind it. */
#include "backends/common/annotations.h"

#include "core/interface/backend.h"
#include "core/interface/call.h"

static enum whereabouts locate(const struct call *call, uintptr_t address,
                               struct location *location)
{
    (void)call, (void)address, (void)location;
    return RUNTIME_UNSURE;
}

const struct backend annotations_backend = {.name = "annotations", .queries.locate = locate};
