/* Passes a copy that the runtime has accepted on to the checks. Needs the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/operations.h"

void copy_checks_run(struct call *call, const struct copy *copy, struct copied_bytes to,
                     struct copied_bytes from);
