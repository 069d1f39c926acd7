/* Reads DWARF call frame information (CFI), which compilers emit for exceptions. */
#pragma once

#include "core/stacks/frame_rule.h"

/* Looks the instruction up in a loaded module's .eh_frame_hdr. False if that does not cover it. */
bool cfi_find_rule(uintptr_t header, uintptr_t instruction, struct frame_rule *rule);
