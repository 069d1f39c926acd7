/* For what a program says of itself, as opposed to what it asks of a GPU. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "shim/hooks/hook.h"

extern const struct backend annotations_backend;

/* Declares `call`, and is followed by what is to be done unless spacesan has stopped. */
#define IN_ANNOTATION(api)                                    \
    struct call call __attribute__((cleanup(reentry_leave))); \
    if (hook_enter(&call, &annotations_backend, api, 0, NULL))
