/* A back end with no runtime behind it. */
#include "backends/annotations.h"

static enum whereabouts locate(const struct call *call, uintptr_t address,
                               struct location *location)
{
    (void)call, (void)address, (void)location;
    return RUNTIME_UNSURE;
}

const struct backend annotations_backend = {.name = "annotations", .locate = locate};
