/* Reads what checked kernels have logged. Needs the lock, and never waits for the GPU. */
#pragma once

#include "core/interface/call.h"

void violations_collect(void);
/* A kernel has faulted. Says whether an access that was let through explains it, and reports that.
 */
bool violations_explain_fault(const struct call *call);
