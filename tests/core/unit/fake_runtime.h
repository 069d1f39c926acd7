/* What the unit tests that drive the core through its events have in common. */
#pragma once

#include "core/base/options.h"
#include "core/base/tracking.h"
#include "core/interface/backend.h"
#include "tests/unit.h"

/* A back end's `locate`, for a runtime that has no memory but the blocks that the core knows. */
static inline enum whereabouts locate(const struct call *call, uintptr_t address,
                                      struct location *where)
{
    return RUNTIME_DISOWNS_IT;
}

static inline void complain(const char *message)
{
    fail_msg("%s", message);
}

/* Forgets all that earlier tests did, and sets these options. */
static inline void restart_core(const char *text)
{
    tracking_forget_parent();
    options_parse(&options, text, complain);
}
