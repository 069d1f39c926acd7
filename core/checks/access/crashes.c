/* Turns the signal that ends a broken process into a finding. */
#include "core/checks/access/crashes.h"

#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/checks/access/host_access.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/host/arch.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/stacks/stacks.h"

static const char *crash_name(int number)
{
    static const char *const names[NSIG] = {
        [SIGSEGV] = "SIGSEGV", [SIGBUS] = "SIGBUS", [SIGILL] = "SIGILL",  [SIGFPE] = "SIGFPE",
        [SIGTRAP] = "SIGTRAP", [SIGSYS] = "SIGSYS", [SIGABRT] = "SIGABRT"};
    return names[number];
}

bool signal_is_crash(int number)
{
    return crash_name(number);
}

struct delivery delivery_of(int number, const siginfo_t *info, const ucontext_t *context)
{
    bool is_fault = signal_is_crash(number) && info->si_code > 0;
    return (struct delivery){number, is_fault, is_fault ? (uintptr_t)info->si_addr : 0,
                             arch_instruction(context), arch_stack_pointer(context)};
}

/* The access was just below the stack pointer, or in a frame that has itself left the stack. */
bool delivery_is_stack_overflow(const struct delivery *delivery)
{
    enum { REACH_BELOW = 1 << 16, LARGEST_FRAME = 1 << 30 };
    uintptr_t address = delivery->address, top = delivery->stack_pointer;
    char byte = 0;
    if (delivery->number != SIGSEGV || !delivery->is_fault || address == delivery->instruction)
        return false;
    return address < top ? top - address < REACH_BELOW
                         : address - top < LARGEST_FRAME && !host_read(&byte, top, 1);
}

/* A runtime may answer a call that is in error with an abort. */
static bool is_in_error(const struct call *call)
{
    TABLE_FOR_EACH(struct finding_row, row, findings_table()) {
        const struct finding_key *key = &row->finding.key;
        if (key->severity == SEVERITY_ERROR && !key->is_expected && key->api == call->api &&
            key->at == call->stack && row->finding.is_now)
            return true;
    }
    return false;
}

/* The linker's names for the bounds of this library's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

void crashes_report(const struct delivery *delivery, const struct call *open_call)
{
    enum finding_reason reason = delivery->number == SIGABRT ? REASON_CRASH_ABORT
                                 : delivery_is_stack_overflow(delivery)
                                     ? REASON_CRASH_STACK_OVERFLOW
                                     : REASON_CRASH_FAULT;
    struct call call = {.api = crash_name(delivery->number)};
    stack_of_fault(&call, delivery->instruction);
    if (delivery->is_fault && !delivery_is_stack_overflow(delivery) &&
        delivery->instruction >= (uintptr_t)__ehdr_start &&
        delivery->instruction < (uintptr_t)__etext)
        tracking_gap("the fault was in spacesan's own code, so the program may be innocent");
    core_lock();
    if (!host_access_explains(delivery->instruction) && !(open_call && is_in_error(open_call))) {
        struct finding finding = finding_in_call(&call, reason, NULL);
        finding_add_detail(&finding, DETAIL_TEXT("signal", call.api));
        if (delivery->is_fault)
            finding_add_detail(&finding, DETAIL_ADDRESS("address", delivery->address));
        findings_add(&finding);
    }
    core_unlock();
}
