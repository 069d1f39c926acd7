/* No search for pointers is needed here: nothing can free these any more. */
#include "core/checks/leaks/leftovers.h"

#include "core/base/lock.h"
#include "core/findings/findings.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/suballocations.h"

void leftovers_report_pool(const struct pool *pool)
{
    ASSERT_LOCKED();
    SUBALLOCATIONS_FOR_EACH(each) {
        if (each->pool != pool || each->blamed)
            continue;
        struct finding finding = finding_of_leftover(each, REASON_LEAK_POOL);
        findings_add(&finding);
    }
}

static void report_view(struct block *block)
{
    if (!block->is_view || block->is_internal || block->blamed || device_faulted)
        return;
    struct finding finding = finding_of_leftover(block, REASON_LEAK_FINALIZE);
    findings_add(&finding);
    block->blamed = true;
}

void leftovers_report_views(void)
{
    ASSERT_LOCKED();
    BLOCKS_FOR_EACH(block) {
        report_view(block);
    }
    SUBALLOCATIONS_FOR_EACH(suballocation) {
        report_view(suballocation);
    }
}
