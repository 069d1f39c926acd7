/* What other events tell the checks of mapped variables. */
#pragma once

#include "core/interface/operations.h"
#include "core/interface/process.h"

/* A copy of the program's own may bring a variable's two copies together, which ends its checks. */
void host_memory_note_copy(const struct copy *copy);
/* Gives the verdicts that were waiting for an upload. */
void host_memory_conclude_locked(enum process_end end);
