/* The thresholds of advice. */
#include "reports/analysis/advice.h"

#include "reports/support/json.h"

#include <string.h>

enum { MIB = 1 << 20 };

bool advice_is_actionable(const json_t *finding, struct resolved origin)
{
    if (origin.library)
        return false;
    if (field_is(finding, "kind", "unused-allocation"))
        return !origin.memory_owner;
    /* Frameworks make a plain copy out of an asynchronous one and a wait. */
    if (field_is(finding, "kind", "pageable-async-copy"))
        return origin.is_in_framework
                   ? number_of(json_object_get(finding, "details"), "not_waited_for") >= 4
                   : strstr(origin.call, "Async") != NULL;
    return true;
}

bool advice_is_worthwhile(const json_t *finding)
{
    json_int_t count = number_of(finding, "count"), bytes = number_of(finding, "bytes");
    if (field_is(finding, "kind", "allocation-churn"))
        return count >= 100;
    if (field_is(finding, "kind", "small-copies"))
        return count >= 256;
    if (field_is(finding, "kind", "pageable-async-copy"))
        return bytes >= 4 * MIB;
    return bytes >= MIB || (count >= 100 && bytes >= MIB / 4);
}
