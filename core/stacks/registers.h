/* The registers that unwinding follows, and what it has to know of each processor's frames. */
#pragma once

#include "core/host/address_space.h"
#include "core/stacks/frame_rule.h"

#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

#if defined(__x86_64__)

enum { DWARF_FP = 6, DWARF_SP = 7, DWARF_RETURN = 16 };

#define REGISTERS_READ(pc, sp, fp) \
    __asm__ volatile("lea 0(%%rip), %0\nmov %%rsp, %1" : "=r"(pc), "=r"(sp) : "r"(fp))

/* Before a function's first instruction. */
#define RULE_AT_ENTRY ((struct frame_rule){.cfa = {FROM_SP, 8}, .link = {FROM_CFA, -8, true}})

/* libc describes its return from a signal handler in its unwind tables. */
static inline bool rule_of_signal_return(uintptr_t pc, struct frame_rule *rule)
{
    (void)pc;
    (void)rule;
    return false;
}

#elif defined(__aarch64__)

enum { DWARF_FP = 29, DWARF_SP = 31, DWARF_RETURN = 30 };

#define REGISTERS_READ(pc, sp, fp) \
    __asm__ volatile("adr %0, .\nmov %1, sp" : "=r"(pc), "=r"(sp) : "r"(fp))

#define RULE_AT_ENTRY ((struct frame_rule){.cfa = {FROM_SP, 0}})

#define IN_SIGNAL_FRAME(field)                                                     \
    {                                                                              \
        FROM_SP, sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.field), true \
    }

/* The kernel's return from a signal handler has no unwind table, so it is known by its code. */
static inline bool rule_of_signal_return(uintptr_t pc, struct frame_rule *rule)
{
    const uint64_t call_of_sigreturn = 0xd4000001d2801168; /* mov x8, #139; svc #0 */
    uint64_t code = 0;
    if (!host_read(&code, pc, sizeof code) || code != call_of_sigreturn)
        return false;
    *rule = (struct frame_rule){.cfa = IN_SIGNAL_FRAME(sp),
                                .fp = IN_SIGNAL_FRAME(regs[29]),
                                .link = IN_SIGNAL_FRAME(regs[30]),
                                .pc = IN_SIGNAL_FRAME(pc),
                                .is_signal = true};
    return true;
}

#endif

/* Code without unwind tables, as a JIT compiler makes it, usually keeps a frame pointer. */
#define RULE_OF_FRAME_POINTER                        \
    ((struct frame_rule){.cfa = {FROM_FP, 16},       \
                         .fp = {FROM_FP, 0, true},   \
                         .link = {FROM_FP, 8, true}, \
                         .is_guess = true})
