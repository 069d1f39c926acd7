/* Passes a launch, or a kernel of a graph, on to the checks. Needs the lock. */
#pragma once

#include "core/checks/access/arguments.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/pointer_scan.h"

/* What it adds to `unresolved` is for arguments_resolve_unlocked. */
void launch_checks_run(struct call *call, const struct work *launch, const struct kernel *kernel,
                       const struct checked_kernel *checked, const struct pointer_candidates *words,
                       struct unresolved *unresolved);
