/* Holds a launch's shape against the limits of its device and kernel. */
#include "core/checks/access/launch_limits.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/findings/findings.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/stacks/scopes.h"
#include "core/stacks/stacks.h"

struct breach {
    const char *reason, *axis;
    uint64_t asked, limit;
};

static uint64_t product(const unsigned sizes[3])
{
    return (uint64_t)sizes[0] * sizes[1] * sizes[2];
}

static struct breach first_breach(const struct launch *launch, const struct launch_limits *limits)
{
    static const char *const axes[] = {"x", "y", "z"};
    struct breach breaches[10] = {{"threads", NULL, product(launch->block), limits->threads}};
    for (int i = 0; i < 3; i++) {
        if (!launch->grid[i] || !launch->block[i])
            return (struct breach){launch->grid[i] ? "empty-block" : "empty-grid", axes[i]};
        breaches[1 + i] = (struct breach){"block", axes[i], launch->block[i], limits->block[i]};
        breaches[4 + i] = (struct breach){"grid", axes[i], launch->grid[i], limits->grid[i]};
    }
    breaches[7] =
        (struct breach){"launch-bounds", NULL, product(launch->block), limits->kernel_threads};
    breaches[8] =
        (struct breach){"shared-memory", NULL, launch->shared_bytes, limits->shared_bytes};
    breaches[9] =
        (struct breach){"cooperative", NULL, launch->cooperative ? product(launch->grid) : 0,
                        limits->resident_blocks};
    for (size_t i = 0; i < LENGTH(breaches); i++)
        if (breaches[i].limit && breaches[i].asked > breaches[i].limit)
            return breaches[i];
    return (struct breach){0};
}

NOINLINE void launch_limits_check(struct call *call, const struct launch *launch)
{
    struct launch_limits limits = {0};
    if (!launch->function || !call->backend->launch_limits)
        return;
    call->backend->launch_limits(call, launch, &limits);
    struct breach breach = first_breach(launch, &limits);
    if (!breach.reason)
        return;
    stack_of(call);
    struct finding finding = finding_in_call(call, FINDING_INVALID_LAUNCH, breach.reason, NULL);
    finding.key.kernel = scope_name_kernel(kernel_name(launch->kernel));
    finding.details[0] = DETAIL_NUMBER("asked", breach.asked);
    finding.details[1] = DETAIL_NUMBER("limit", breach.limit);
    if (breach.axis)
        finding.details[2] = DETAIL_TEXT("axis", breach.axis);
    /* An empty launch is often how a program does nothing. */
    if (!breach.limit) {
        finding.key.severity = SEVERITY_SUSPECT;
        finding.proof = PROOF_GIVEN | PROOF_VOID_IN_VENDOR_CALL;
    }
    core_lock();
    findings_add(&finding);
    core_unlock();
}
