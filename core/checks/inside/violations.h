/* Reads what checked kernels have logged. Needs the lock, and never waits for the GPU. */
#pragma once

#include "core/interface/call.h"

void violations_collect(void);
/*
 * Call it after a kernel has faulted. If an access that was let through explains the fault, it
 * reports that access and returns true.
 */
bool violations_explain_fault(const struct call *call);
