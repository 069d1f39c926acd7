/* Holds a free against the record of its block. */
#include "core/checks/access/bad_frees.h"

#include "core/findings/findings.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"

static void report(const struct call *call, enum finding_kind kind, const char *reason,
                   const struct block *block, uintptr_t address)
{
    struct finding finding = finding_in_call(call, kind, reason, block);
    finding.details[0] = DETAIL_ADDRESS("address", address);
    if (block)
        finding.details[1] = DETAIL_NUMBER("offset", address - block->range.start);
    findings_add(&finding);
}

bool release_check_live(const struct call *call, const struct release *release, struct block *block)
{
    if (block_kind(block) == BLOCK_GLOBAL)
        report(call, FINDING_INVALID_FREE, "global", block, release->address);
    else if (release->address != block->range.start)
        report(call, FINDING_INVALID_FREE, "interior", block, release->address);
    else if (!(release->accepts & ACCEPTS(block_kind(block))))
        report(call, FINDING_MISMATCHED_FREE, "call", block, release->address);
    else if (release->names_device && call->device != block_place(block).device)
        report(call, FINDING_MISMATCHED_FREE, "device", block, release->address);
    else
        return true;
    block->blamed = true;
    return false;
}

void release_check_not_live(const struct call *call, uintptr_t address, const struct block *block)
{
    if (!block)
        report(call, FINDING_INVALID_FREE, "unknown", NULL, address);
    else if (block->lost_in_reset)
        report(call, FINDING_INVALID_FREE, "reset", block, address);
    else if (block->range.start != address)
        report(call, FINDING_INVALID_FREE, "interior", block, address);
    else
        report(call, FINDING_DOUBLE_FREE, "again", block, address);
}
