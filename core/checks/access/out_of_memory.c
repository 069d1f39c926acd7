/* Reports a request that failed, with the sites that hold most of the memory. */
#include "core/checks/access/out_of_memory.h"

#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/findings/findings.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/spaces.h"
#include "core/model/sites.h"
#include "core/stacks/stacks.h"

/* It is only a warning, because frameworks release their caches and try again. */
void out_of_memory_report(struct call *call, struct place place, size_t size)
{
    stack_of(call);
    struct finding finding = finding_in_call(call, REASON_OUT_OF_MEMORY_REQUEST, NULL);
    finding.bytes = size;
    SCOPED_LOCK;
    const struct usage *usage = table_find(sites_usages(), &place, sizeof place);
    finding_add_detail(&finding, DETAIL_TEXT("space", space_name(place.space)));
    finding_add_detail(&finding, DETAIL_NUMBER("held", usage ? usage->live : 0));
    if (place.device != NO_DEVICE)
        finding_add_detail(&finding, DETAIL_NUMBER("device", place.device));
    sites_largest(place, finding.holders);
    findings_add(&finding);
}
