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
    /* A pool that is seen only by its segments grows as it warms up. */
    if (finding->kind == FINDING_GROWTH)
        return !origin.memory_owner || (finding->subject && finding->subject->pool) ||
               (finding->subject &&
                same_text(finding->subject->type, allocation_kind_name(BLOCK_POOLED)));
    /* Frameworks make a plain copy out of an asynchronous one and a wait. */
    if (finding->kind == FINDING_PAGEABLE_ASYNC_COPY)
        return origin.is_in_framework ? finding_detail_number(finding, "not_waited_for") >= 4
                                      : strstr(or_empty(origin.site.call), "Async") != NULL;
    return true;
}

/* Advice needs this count and these bytes. Without a row here, it is always given. */
static const struct {
    long long count, bytes;
    long long bytes_if_frequent; /* these are enough from 100 occurrences on */
} thresholds[FINDING_KIND_COUNT + 1] = {
    [FINDING_DUPLICATE_COPY] = {.bytes = MIB, .bytes_if_frequent = MIB / 4},
    [FINDING_ROUND_TRIP] = {.bytes = MIB, .bytes_if_frequent = MIB / 4},
    [FINDING_UNUSED_COPY] = {.bytes = MIB, .bytes_if_frequent = MIB / 4},
    [FINDING_UNUSED_ALLOCATION] = {.bytes = MIB, .bytes_if_frequent = MIB / 4},
    [FINDING_ALLOCATION_CHURN] = {.count = 100},
    [FINDING_SMALL_COPIES] = {.count = 256},
    [FINDING_SYNC_IN_LOOP] = {.count = 256},
    [FINDING_PAGEABLE_ASYNC_COPY] = {.bytes = 4 * MIB},
    [FINDING_GROWTH] = {.bytes = MIB},
};

bool advice_is_worthwhile(const struct finding *finding)
{
    __auto_type least = thresholds[finding->kind];
    if (least.bytes_if_frequent && finding->count >= 100)
        least.bytes = least.bytes_if_frequent;
    return finding->count >= least.count && finding->bytes >= least.bytes;
}
