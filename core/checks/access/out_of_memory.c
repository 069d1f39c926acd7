/* Reports a request that failed, with the sites that hold the memory. */
#include "core/checks/access/out_of_memory.h"

#include "core/base/lock.h"
#include "core/findings/findings.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/spaces.h"
#include "core/model/sites.h"
#include "core/stacks/stacks.h"

/* A finding keeps the holders of its first occurrence. */
static void add(struct finding *finding, struct place place, size_t size)
{
    finding->bytes = size;
    finding_add_detail(finding, DETAIL_TEXT("space", space_name(place.space)));
    if (place.device != NO_DEVICE)
        finding_add_detail(finding, DETAIL_NUMBER("device", place.device));
    struct finding_row *row = findings_add(finding);
    if (row && row->count == 1)
        row->finding.holders = sites_holding(place);
}

/* It is only a warning, because a program may release some memory and try again. */
void out_of_memory_report(struct call *call, struct place place, size_t size)
{
    stack_of(call);
    struct finding finding = finding_in_call(call, REASON_OUT_OF_MEMORY_REQUEST, NULL);
    SCOPED_LOCK;
    const struct usage *usage = usage_of(place, NULL);
    finding_add_detail(&finding, DETAIL_NUMBER("held", usage ? usage->live : 0));
    add(&finding, place, size);
}

void out_of_memory_report_pool(struct call *call, struct place place, size_t size, const char *pool)
{
    stack_of(call);
    struct finding finding = finding_in_call(call, REASON_OUT_OF_MEMORY_POOL, NULL);
    SCOPED_LOCK;
    const struct usage *usage = usage_of(place, pool);
    uint64_t in_use = usage ? usage->live : 0, reserved = usage ? usage->reserved : 0;
    finding_add_detail(&finding, DETAIL_TEXT("pool", pool));
    finding_add_detail(&finding, DETAIL_NUMBER("in_use", in_use));
    if (reserved >= in_use)
        finding_add_detail(&finding, DETAIL_NUMBER("cached", reserved - in_use));
    add(&finding, place, size);
}
