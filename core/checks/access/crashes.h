/* The kind crash: the process dies of a fault or an abort that no other finding explains. */
#pragma once

#include "core/host/deliveries.h"
#include "core/interface/call.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* Call it in the signal's handler, without the lock. The open call may be NULL. */
void crashes_report(const struct delivery *delivery, const struct call *open_call);
