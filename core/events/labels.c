/* Names that the program or its framework gives to memory, to kernels and to regions of code. */
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/checks/leaks/leftovers.h"
#include "core/events/events.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/innermost.h"
#include "core/model/sites.h"
#include "core/model/suballocations.h"
#include "core/stacks/scopes.h"

/* A site goes by a label only if all of its blocks do. */
static void name(struct block *block, const char *label)
{
    struct site *site = block->site;
    block->label = intern_label(label);
    if (site->made == 1 || !site->first_label)
        site->first_label = block->label;
    site->has_many_labels |= block->label != site->first_label;
    site->last_label = site->has_many_labels ? NULL : block->label;
}

bool label_set(uintptr_t address, const char *label)
{
    SCOPED_LOCK;
    struct block *block = innermost_live_at(address);
    if (block)
        name(block, label);
    return block;
}

static struct block *block_starting_at(uintptr_t address)
{
    struct block *block = innermost_live_at(address);
    return block && block->range.start == address ? block : NULL;
}

void view_made(struct call *call, const struct view *view)
{
    if (view->is_on_host && !view->is_internal)
        host_memory_made(call, SUBALLOCATION_OF_FRAMEWORK,
                         (struct range){view->address, view->size}, NULL);
    SCOPED_LOCK;
    struct block *block = block_starting_at(view->address);
    if (!block)
        return;
    name(block, view->label);
    block->site->space_alias = intern_name(view->space_alias);
    block->is_internal = view->is_internal;
    block->is_view = true;
}

void view_ended(uintptr_t address)
{
    SCOPED_LOCK;
    struct block *block = block_starting_at(address);
    if (!block)
        return;
    block->is_view = false;
    if (block_kind(block) == SUBALLOCATION_OF_FRAMEWORK)
        suballocations_forget(block);
}

void framework_finalized(void)
{
    SCOPED_LOCK;
    leftovers_report_views();
}

void framework_dispatching(const char *label, const char *prefix)
{
    scope_dispatch(label, prefix);
}

void region_entered(const void *domain, const char *name)
{
    scope_push(domain, name);
}

void region_left(const void *domain)
{
    scope_pop(domain);
}
