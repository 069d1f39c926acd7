/* The variables of modules. */
#pragma once

#include "core/interface/call.h"

/* The device address of a registered variable, or 0. From now on the variable is a known block. */
uintptr_t hip_variable(struct call *call, const void *shadow);
