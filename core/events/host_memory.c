/* What happens to host memory whose pages may be closed, other than loads and stores. */
#include "core/events/host_memory.h"

#include "core/base/lock.h"
#include "core/checks/access/closed_pages.h"
#include "core/checks/access/early_reads.h"
#include "core/checks/access/stale_on_device.h"
#include "core/checks/access/stale_on_host.h"
#include "core/events/events.h"
#include "core/findings/findings.h"
#include "core/heap/object_bounds.h"
#include "core/interface/copy_geometry.h"
#include "core/model/blocks.h"
#include "core/model/variables.h"
#include "core/stacks/stacks.h"

static struct span span_of(uintptr_t start, size_t size)
{
    return (struct span){start, multiply_add(start, 1, size)};
}

void host_memory_passed_to_system(struct call *call, uintptr_t start, size_t size, bool is_write)
{
    early_reads_before_system_call(call, span_of(start, size), is_write);
}

/* A variable that is no longer mapped is kept only for the sake of its closed pages. */
static void remove_if_useless(struct variable *variable)
{
    if (variable->end.api && !variable->on_host.closed.end)
        variables_remove(variable);
}

/* Says whether it has filled in a finding. */
static bool note_use(const struct call *call, struct span span, enum host_use use,
                     struct finding *finding)
{
    bool is_stale = false;
    VARIABLES_FOR_EACH_IN(variable, span) {
        if (use == HOST_USE_READS && !is_stale)
            is_stale = stale_on_host_check_read(call, variable, span, finding);
        if (use == HOST_USE_WRITES || use == HOST_USE_RECEIVES)
            stale_on_host_forget(variable, span);
        if (use == HOST_USE_RECEIVES)
            variable->received = span_around(variable->received, span);
        closed_pages_open(variable, span);
        remove_if_useless(variable);
    }
    return is_stale;
}

struct loan *host_memory_lend(struct call *call, uintptr_t start, size_t size, enum host_use use)
{
    struct finding finding;
    struct loan *loan = NULL;
    {
        SCOPED_LOCK;
        bool is_stale = note_use(call, span_of(start, size), use, &finding);
        loan = closed_pages_lend(span_of(start, size));
        if (!is_stale)
            return loan;
    }
    finding.key.at = stack_of(call);
    SCOPED_LOCK;
    findings_add(&finding);
    return loan;
}

void host_memory_return(struct loan *loan)
{
    if (!loan)
        return;
    SCOPED_LOCK;
    closed_pages_end_loan(loan);
}

void host_memory_escaped(uintptr_t start, size_t size)
{
    if (!variable_count)
        return;
    SCOPED_LOCK;
    VARIABLES_FOR_EACH_IN(variable, span_of(start, size)) {
        closed_pages_open(variable, ALL_ADDRESSES);
        variables_remove(variable);
    }
}

/* A copy may undo what regions have changed, and so make the host's bytes current again. */
static void note_write_on_device(struct copied_bytes to)
{
    SCOPED_LOCK;
    const struct block *block = blocks_live_at(to.start);
    bool is_mapped = block && block_kind(block) == BLOCK_VARIABLE;
    struct variable *variable = is_mapped ? variable_at(block->original) : NULL;
    if (variable && variable->device.start == block->range.start)
        stale_on_host_forget(
            variable, span_of(variable->range.start + (to.start - block->range.start), to.size));
}

void host_memory_note_copy(const struct copy *copy)
{
    if (!variable_count || copy->is_of_construct)
        return;
    struct copied_bytes to = copy_side_bytes(copy, &copy->to);
    struct copied_bytes from = copy_side_bytes(copy, &copy->from);
    note_write_on_device(to);
    host_memory_escaped(to.start, to.size);
    if (!copy->is_memset)
        host_memory_escaped(from.start, from.size);
}

/* Says whether a variable that is still mapped lies in the span. */
static bool open_for_free(struct span span)
{
    SCOPED_LOCK;
    bool is_mapped = false;
    VARIABLES_FOR_EACH_IN(variable, span) {
        closed_pages_open(variable, ALL_ADDRESSES);
        is_mapped |= !variable->end.api;
        remove_if_useless(variable);
    }
    return is_mapped;
}

void host_memory_unmapping(struct call *call, uintptr_t start, size_t size)
{
    struct span span = span_of(start, size);
    if (!open_for_free(span))
        return;
    stack_of(call);
    SCOPED_LOCK;
    VARIABLES_FOR_EACH_IN(variable, span) {
        variable->host_free = (struct work){.stack = call->stack, .api = call->api};
        variable->is_reused = false;
    }
}

bool host_object_may_be_mapped(uintptr_t address)
{
    return variable_count && variables_may_begin_in(object_being_freed(address));
}

void host_object_freeing(struct call *call, uintptr_t address)
{
    host_memory_unmapping(call, address, span_size(object_being_freed(address)));
}

void host_pages_open(void)
{
    if (!variable_count || core_lock_is_held())
        return;
    SCOPED_LOCK;
    closed_pages_open_all();
}

void host_pages_stay_open(const char *notice)
{
    SCOPED_LOCK;
    closed_pages_give_up(notice);
}

void host_memory_conclude_locked(enum process_end end)
{
    ASSERT_LOCKED();
    closed_pages_open_all();
    early_reads_end_all_locked();
    if (end != END_TERMINATED) /* an upload may have been about to follow */
        VARIABLES_FOR_EACH_IN(variable, ALL_ADDRESSES)
            stale_on_device_conclude(variable);
}
