/* Names that the program or its framework gives to memory. Call these without the engine's lock. */
#pragma once

#include "core/call.h"

/* Names the innermost record that holds the address, and says whether there is one. */
bool label_set(uintptr_t address, const char *label);

/* A framework's array: a block that it has just allocated, or host memory. */
struct view {
    uintptr_t address;
    size_t size;
    const char *label, *space_alias;
    bool is_on_host, is_internal;
};
void view_made(struct call *call, const struct view *view);
void view_ended(uintptr_t address);
/* The framework shuts down, so the views that are left can never be freed. */
void views_judge(void);
