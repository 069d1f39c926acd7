/* An address without a record is pageable, unless a runtime says otherwise. */
#include "core/checks/access/verification.h"

#include "core/base/lock.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/suballocations.h"
#include "core/queries/locate.h"
#include "core/stacks/stacks.h"

static enum space space_of_unrecorded(const struct call *call, uintptr_t address)
{
    ALLOCATORS_FOR_EACH(allocator)
    {
        struct location location = {0};
        struct call question = {(*allocator)->backend, call->api, .forwarded = true};
        if ((*allocator)->is_usable(false) &&
            blocks_locate(&question, address, &location) == RUNTIME_OWNS_IT)
            return location.place.space;
    }
    return SPACE_HOST;
}

bool verification_allows(struct call *call, enum space from, uintptr_t address)
{
    core_lock();
    const struct block *found = innermost_live_or_freed_at(address);
    struct block record = found ? *found : (struct block){0};
    core_unlock();
    /* Its address may have been handed out again, unseen. */
    if (record.freed && block_kind(&record) != SUBALLOCATION_OF_POOL &&
        host_is_ordinary_memory(address))
        found = NULL;
    enum space space = found ? block_place(&record).space : space_of_unrecorded(call, address);
    bool is_freed = found && record.freed;
    if (!is_freed && space_allows(from, MAY_ACCESS, space))
        return true;
    stack_of(call);
    struct finding finding =
        finding_in_call(call,
                        is_freed                ? REASON_USE_AFTER_FREE_VERIFIED
                        : space == SPACE_DEVICE ? REASON_HOST_ACCESSED_DEVICE_VERIFIED
                                                : REASON_DEVICE_ACCESSED_HOST_VERIFIED,
                        found ? &record : NULL);
    finding_add_detail(&finding, DETAIL_ADDRESS("address", address));
    if (found)
        finding_add_detail(&finding, DETAIL_NUMBER("offset", address - record.range.start));
    core_lock();
    findings_add(&finding);
    core_unlock();
    return false;
}
