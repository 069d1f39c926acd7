/* For the functions that a runtime hands out by name, as cuGetProcAddress does. */
#pragma once

#include "shim/loader/hook_table.h"
#include "shim/loader/unknown_calls.h"

#include <stdbool.h>

/*
 * Replaces the function with its hook or, for a memory call that has none, with a relay that marks
 * the report incomplete. Returns false if the function is none that the runtime exports.
 */
static inline bool resolved_function_watch(const char *name, void **function)
{
    bool is_exported = hook_substitute_resolved(function);
    if (unknown_call_matters(name))
        *function = unknown_call_wrap(name, *function);
    return is_exported;
}
