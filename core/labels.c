/* Puts labels on records, and keeps records of a framework's host arrays. */
#include "core/labels.h"

#include "core/engine.h"
#include "core/names.h"
#include "core/parts.h"

/* A site goes by a label only if all of its bytes do. */
static void name(struct block *record, const char *label)
{
    struct site *site = record->site;
    record->label = names_intern_label(label);
    if (site->made == 1 || !site->first_label)
        site->first_label = record->label;
    site->has_many_labels |= record->label != site->first_label;
    site->last_label = site->has_many_labels ? NULL : record->label;
}

bool label_set(uintptr_t address, const char *label)
{
    engine_lock();
    struct block *record = record_at(address);
    if (record)
        name(record, label);
    engine_unlock();
    return record;
}

void view_made(struct call *call, const struct view *view)
{
    if (view->is_on_host && !view->is_internal)
        part_allocated(call, PART_OF_FRAMEWORK, (struct range){view->address, view->size}, NULL);
    engine_lock();
    struct block *record = record_at(view->address);
    if (record && record->range.start == view->address) {
        name(record, view->label);
        record->site->space_alias = names_intern(view->space_alias);
        record->is_internal = view->is_internal;
        record->is_view = true;
    }
    engine_unlock();
}

void view_ended(uintptr_t address)
{
    engine_lock();
    struct block *record = record_at(address);
    if (record && record->range.start == address) {
        record->is_view = false;
        if (block_make(record) == PART_OF_FRAMEWORK)
            blocks_forget(record);
    }
    engine_unlock();
}

static void judge(struct block *record)
{
    if (!record->is_view || record->is_internal || record->blamed || engine.device_faulted)
        return;
    struct finding finding = finding_of_leftover(record, "finalize");
    findings_add(&finding);
    record->blamed = true;
}

void views_judge(void)
{
    engine_lock();
    BLOCKS_FOR_EACH(block) {
        judge(block);
    }
    PARTS_FOR_EACH(part) {
        judge(part);
    }
    engine_unlock();
}
