/* An address that lies in no block is pageable memory, unless a runtime says otherwise. */
#include "core/checks/access/verification.h"

#include "core/base/lock.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/innermost.h"
#include "core/queries/locate.h"
#include "core/stacks/stacks.h"

static enum space space_by_runtimes(const struct call *call, uintptr_t address)
{
    ALLOCATORS_FOR_EACH(allocator) {
        struct location location = {0};
        struct call question = {
            .backend = (*allocator)->backend, .api = call->api, .forwarded = true};
        if ((*allocator)->is_usable(false) &&
            locate_address(&question, address, &location) == RUNTIME_OWNS_IT)
            return location.place.space;
    }
    return SPACE_HOST;
}

/* Copies out the innermost block at the address, live or freed. False if there is none. */
static bool copy_block_at(uintptr_t address, struct block *copy)
{
    SCOPED_LOCK;
    const struct block *block = innermost_live_or_freed_at(address);
    if (block)
        *copy = *block;
    return block;
}

/* A freed block's address may have been handed out again by malloc or mmap. */
static bool is_reused(const struct block *block, uintptr_t address)
{
    return block->freed && !block->pool && block_kind(block) != SUBALLOCATION_OF_POOL &&
           host_is_ordinary_memory(address);
}

static void report(struct call *call, enum finding_reason reason, const struct block *block,
                   uintptr_t address)
{
    stack_of(call);
    struct finding finding = finding_in_call(call, reason, block);
    finding_add_address(&finding, address, block);
    SCOPED_LOCK;
    findings_add(&finding);
}

bool verification_allows(struct call *call, enum space from, uintptr_t address)
{
    struct block copy;
    const struct block *block =
        copy_block_at(address, &copy) && !is_reused(&copy, address) ? &copy : NULL;
    enum space space = block ? block_place(block).space : space_by_runtimes(call, address);
    if (block && block->freed)
        report(call, REASON_USE_AFTER_FREE_VERIFIED, block, address);
    else if (space_allows(from, MAY_ACCESS, space))
        return true;
    else if (space_allows(SPACE_HOST, MAY_ACCESS, space))
        report(call, REASON_DEVICE_ACCESSED_HOST_VERIFIED, block, address);
    else
        report(call, REASON_HOST_ACCESSED_DEVICE_VERIFIED, block, address);
    return false;
}
