/* What concerns any intercepted call, whatever it does. */
#include "core/checks/access/early_reads.h"
#include "core/checks/access/faults.h"
#include "core/checks/inside/violations.h"
#include "core/events/events.h"
#include "core/interface/call.h"
#include "core/model/paddings.h"
#include "core/stacks/stacks.h"
#include "core/strict/policy.h"

void call_unwind(struct call *call)
{
    stack_of(call);
}

void call_met_device_fault(struct call *call)
{
    faults_explain(call, violations_explain_fault);
}

void call_passes_unseen(void)
{
    early_reads_end_all();
}

const struct source *call_source_of(struct source source)
{
    return source_intern(source);
}

bool calls_need_device(void)
{
    return strict_changes_blocks();
}

bool calls_need_translation(void)
{
    return has_paddings;
}
