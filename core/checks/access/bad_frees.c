/* Compares a free with the block at its address. */
#include "core/checks/access/bad_frees.h"

#include "core/base/lock.h"
#include "core/findings/findings.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"

static void report(const struct call *call, enum finding_reason reason, const struct block *block,
                   uintptr_t address)
{
    struct finding finding = finding_in_call(call, reason, block);
    finding_add_address(&finding, address, block);
    findings_add(&finding);
}

bool bad_frees_check_live(const struct call *call, const struct release *release,
                          struct block *block)
{
    ASSERT_LOCKED();
    if (block_kind(block) == BLOCK_GLOBAL)
        report(call, REASON_INVALID_FREE_GLOBAL, block, release->address);
    else if (release->address != block->range.start)
        report(call, REASON_INVALID_FREE_INTERIOR, block, release->address);
    else if (!(release->accepts & ACCEPTS(block_kind(block))))
        report(call, REASON_MISMATCHED_FREE_CALL, block, release->address);
    else if (release->names_device && call->device != block_place(block).device)
        report(call, REASON_MISMATCHED_FREE_DEVICE, block, release->address);
    else
        return true;
    block->blamed = true;
    return false;
}

void bad_frees_report_not_live(const struct call *call, uintptr_t address,
                               const struct block *freed)
{
    ASSERT_LOCKED();
    if (!freed)
        report(call, REASON_INVALID_FREE_UNKNOWN, NULL, address);
    else if (freed->lost_in_reset)
        report(call, REASON_INVALID_FREE_RESET, freed, address);
    else if (freed->range.start != address)
        report(call, REASON_INVALID_FREE_INTERIOR, freed, address);
    else
        report(call, REASON_DOUBLE_FREE_AGAIN, freed, address);
}
