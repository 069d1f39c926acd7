/* What the checks that catch an access of the host's by its fault have in common. */
#pragma once

#include "core/base/tracking_state.h"
#include "core/interface/call.h"
#include "core/interface/process.h"

/* The access as the call that a finding is made at. It has no stack until stack_of_fault. */
static inline struct call host_fault_call(struct host_fault fault)
{
    return (struct call){.api = fault.is_write ? "a write by the host" : "a read by the host",
                         .muted = fault.is_in_runtime || tracking.stopped};
}
