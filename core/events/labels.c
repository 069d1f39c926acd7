/* Puts labels on records, and keeps records of a framework's host arrays. */
#include "core/events/labels.h"

#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/events/events.h"
#include "core/findings/findings.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/sites.h"
#include "core/model/suballocations.h"
#include "core/stacks/scopes.h"

/* A site goes by a label only if all of its bytes do. */
static void name(struct block *record, const char *label)
{
    struct site *site = record->site;
    record->label = intern_label(label);
    if (site->made == 1 || !site->first_label)
        site->first_label = record->label;
    site->has_many_labels |= record->label != site->first_label;
    site->last_label = site->has_many_labels ? NULL : record->label;
}

bool label_set(uintptr_t address, const char *label)
{
    core_lock();
    struct block *record = innermost_block_at(address);
    if (record)
        name(record, label);
    core_unlock();
    return record;
}

void view_made(struct call *call, const struct view *view)
{
    if (view->is_on_host && !view->is_internal)
        suballocation_made(call, SUBALLOCATION_OF_FRAMEWORK,
                           (struct range){view->address, view->size}, NULL);
    core_lock();
    struct block *record = innermost_block_at(view->address);
    if (record && record->range.start == view->address) {
        name(record, view->label);
        record->site->space_alias = intern_name(view->space_alias);
        record->is_internal = view->is_internal;
        record->is_view = true;
    }
    core_unlock();
}

void view_ended(uintptr_t address)
{
    core_lock();
    struct block *record = innermost_block_at(address);
    if (record && record->range.start == address) {
        record->is_view = false;
        if (block_kind(record) == SUBALLOCATION_OF_FRAMEWORK)
            blocks_forget(record);
    }
    core_unlock();
}

static void judge(struct block *record)
{
    if (!record->is_view || record->is_internal || record->blamed || device_faulted)
        return;
    struct finding finding = finding_of_leftover(record, REASON_LEAK_FINALIZE);
    findings_add(&finding);
    record->blamed = true;
}

void framework_finalized(void)
{
    core_lock();
    BLOCKS_FOR_EACH(block) {
        judge(block);
    }
    SUBALLOCATIONS_FOR_EACH(part)
    {
        judge(part);
    }
    core_unlock();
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
