/* Turns a segmentation fault at a block's address into a finding. */
#include "core/checks/access/host_access.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/tracking_state.h"
#include "core/checks/access/host_faults.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/process.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/paddings.h"
#include "core/stacks/stacks.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/*
 * A fault at a freed address is held back until the process dies of it. The address may by now be a
 * guard page of the program's own, whose handler expects the fault.
 */
static PER_PROCESS struct finding unconfirmed;
static PER_PROCESS atomic_bool has_protected;
static PER_THREAD uintptr_t explained_instruction; /* of the thread's last fault, or 0 */

/* Not every runtime tells of a large BAR, so the mapping of a device's first block decides. */
static bool host_can_touch(const struct allocation *allocation)
{
    enum { UNKNOWN, NO, YES };
    static _Atomic char answers[MOST_GPUS];
    _Atomic char *answer = &answers[(unsigned)allocation->place.device % MOST_GPUS];
    if (*answer == UNKNOWN)
        *answer = host_mapping_at(allocation->address).readable ? YES : NO;
    return *answer == YES;
}

static bool is_protectable(enum allocation_kind kind, struct place place)
{
    return allocation_kind_has(kind, TRAIT_PROTECTABLE) &&
           !space_allows(SPACE_HOST, MAY_ACCESS, place.space);
}

void host_access_protect(const struct call *call, const struct allocation *allocation)
{
    ASSERT_UNLOCKED();
    if (options.rules == RULES_PORTABLE && !allocation->is_shared &&
        !call->backend->runtime.may_use_heap &&
        is_protectable(allocation->kind, allocation->place) &&
        allocation->address % getpagesize() == 0 && host_can_touch(allocation) &&
        mprotect((void *)allocation->address, allocation->size, PROT_NONE) == 0)
        has_protected = true;
}

bool host_access_unprotect_locked(struct block *block)
{
    ASSERT_LOCKED();
    if (!has_protected || block->is_unprotected ||
        !is_protectable(block_kind(block), block_place(block)))
        return false;
    block->is_unprotected = true;
    return mprotect((void *)block->range.start, block->range.size, PROT_READ | PROT_WRITE) == 0;
}

/* The live or freed block that holds the address, or whose red zone or guard page does. */
static struct block *block_for(uintptr_t address)
{
    const struct padding *padding = padding_at(address);
    address = padding ? padding->user.start : address;
    struct block *block = blocks_live_at(address);
    block = block ? block : blocks_freed_at(address);
    return block && !allocation_kind_has(block_kind(block), TRAIT_BORROWED) ? block : NULL;
}

static bool is_forbidden(const struct block *block)
{
    return block &&
           (block->freed || !space_allows(SPACE_HOST, MAY_ACCESS, block_place(block).space));
}

/* Protected blocks must be opened again even after tracking has stopped. */
bool host_access_is_forbidden(uintptr_t address)
{
    if ((tracking.stopped && !has_protected) || !core_lock_patiently())
        return false;
    explained_instruction = 0;
    bool answer = is_forbidden(block_for(address));
    core_unlock();
    return answer;
}

bool host_access_faulted(struct host_fault fault)
{
    struct call call = host_fault_call(fault);
    stack_of_fault(&call, fault.instruction);
    SCOPED_LOCK;
    struct block *block = block_for(fault.address);
    bool resumes = block && !block->freed && host_access_unprotect_locked(block);
    if (block) {
        struct finding finding = finding_in_call(&call,
                                                 block->freed ? REASON_USE_AFTER_FREE_HOST
                                                 : resumes    ? REASON_HOST_ACCESSED_DEVICE_PORTABLE
                                                              : REASON_HOST_ACCESSED_DEVICE_HOST,
                                                 block);
        finding_add_detail(&finding, DETAIL_TEXT("access", fault.is_write ? "wrote" : "read"));
        finding_add_address(&finding, fault.address,
                            fault.address >= block->range.start ? block : NULL);
        unconfirmed.key.api = NULL;
        if (block->freed && !padding_at(fault.address))
            unconfirmed = finding;
        else if (!block->is_in_bad_message)
            findings_add(&finding);
        explained_instruction = resumes || finding.muted ? 0 : fault.instruction;
    }
    return resumes;
}

bool host_access_explains_locked(uintptr_t instruction)
{
    ASSERT_LOCKED();
    if (!explained_instruction || instruction != explained_instruction)
        return false;
    if (unconfirmed.key.api)
        findings_add(&unconfirmed);
    return true;
}

void host_access_report_message(const struct call *call, struct block *block,
                                const struct block *allocation)
{
    ASSERT_LOCKED();
    struct finding finding = finding_in_call(call, REASON_HOST_ACCESSED_DEVICE_MESSAGE, allocation);
    if (block && findings_add(&finding))
        block->is_in_bad_message = true;
}
