/* Turns the signal that ends a broken process into a finding. */
#include "core/checks/access/crashes.h"

#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/checks/access/faults.h"
#include "core/checks/access/host_access.h"
#include "core/findings/findings.h"
#include "core/host/deliveries.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/process.h"
#include "core/stacks/stacks.h"

/* Whether an error was found in this call, which the runtime may have answered with an abort. */
static bool is_in_error(const struct call *call)
{
    TABLE_FOR_EACH(struct finding_row, row, findings_table()) {
        const struct finding_key *key = &row->finding.key;
        if (key->severity == SEVERITY_ERROR && !key->is_expected && key->api == call->api &&
            key->at == call->stack && row->finding.is_in_open_call)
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
    struct call call = {.api = signal_crash_name(delivery->number)};
    stack_of_fault(&call, delivery->instruction);
    if (delivery->is_fault && !delivery_is_stack_overflow(delivery) &&
        delivery->instruction >= (uintptr_t)__ehdr_start &&
        delivery->instruction < (uintptr_t)__etext)
        tracking_gap("the fault was in spacesan's own code, so the program may be innocent");
    SCOPED_LOCK;
    if (!host_access_explains_locked(delivery->instruction) &&
        !faults_explain_crash_locked(&call, delivery) && !(open_call && is_in_error(open_call))) {
        struct finding finding = finding_in_call(&call, reason, NULL);
        finding_add_detail(&finding, DETAIL_TEXT("signal", call.api));
        if (delivery->is_fault)
            finding_add_detail(&finding, DETAIL_ADDRESS("address", delivery->address));
        findings_add(&finding);
    }
}
