/* For what a program says of itself, as opposed to what it asks of a GPU. */
#pragma once

#include "shim/guard.h"

extern const struct backend annotations_backend;

/* Declares `call`, and is followed by what is to be done unless spacesan has stopped. */
#define IN_ANNOTATION(api)                                  \
    struct call call __attribute__((cleanup(guard_leave))); \
    if (guard_enter(&call, &annotations_backend, api, 0, NULL))
