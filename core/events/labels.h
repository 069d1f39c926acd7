/* Names that the program or its framework gives to memory. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

/* Names the innermost record that holds the address, and says whether there is one. */
bool label_set(uintptr_t address, const char *label);

void view_made(struct call *call, const struct view *view);
void view_ended(uintptr_t address);
/* The framework shuts down, so the views that are left can never be freed. */
void views_judge(void);
