/* The kind crash: the process dies of a fault or an abort that no other finding explains. */
#pragma once

#include "core/interface/call.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* A signal, and where it met its thread. */
struct delivery {
    int number;
    bool is_fault; /* an instruction caused it; otherwise it was sent */
    uintptr_t address, instruction, stack_pointer;
};

/* All of these are async-signal-safe. */
struct delivery delivery_of(int number, const siginfo_t *info, const ucontext_t *context);
/* Whether the signal says that the program is broken, and not that it is to stop. */
bool signal_is_crash(int number);
bool delivery_is_stack_overflow(const struct delivery *delivery);
/* Call it in the signal's handler, without the lock. The open call may be NULL. */
void crashes_report(const struct delivery *delivery, const struct call *open_call);
