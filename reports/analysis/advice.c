/* The thresholds of advice. */
#include "reports/analysis/advice.h"

#include <string.h>

enum { MIB = 1 << 20 };

bool advice_is_actionable(const struct finding *finding, struct resolved origin)
{
    if (origin.library)
        return false;
    if (finding->kind == FINDING_UNUSED_ALLOCATION)
        return !origin.memory_owner;
    /* Frameworks make a plain copy out of an asynchronous one and a wait. */
    if (finding->kind == FINDING_PAGEABLE_ASYNC_COPY)
        return origin.is_in_framework ? finding_detail_number(finding, "not_waited_for") >= 4
                                      : strstr(or_empty(origin.site.call), "Async") != NULL;
    return true;
}

bool advice_is_worthwhile(const struct finding *finding)
{
    switch (finding->kind) {
    case FINDING_ALLOCATION_CHURN:
        return finding->count >= 100;
    case FINDING_GROWTH:
        return false;
    case FINDING_SMALL_COPIES:
    case FINDING_SYNC_IN_LOOP:
        return finding->count >= 256;
    case FINDING_PAGEABLE_ASYNC_COPY:
        return finding->bytes >= 4 * MIB;
    default:
        return finding->bytes >= MIB || (finding->count >= 100 && finding->bytes >= MIB / 4);
    }
}
