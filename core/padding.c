/* Reads red zones and freed blocks back, and blames the launches that were given the block. */
#include "core/padding.h"

#include "core/activity.h"
#include "core/engine.h"
#include "core/options.h"
#include "core/order.h"
#include "core/stacks.h"

#include <stdlib.h>

enum { MOST_DUE = 64, LONGEST_CHECK = 1 << 20 };

PER_PROCESS struct ranges paddings;
static PER_PROCESS uintptr_t due[MOST_DUE];
static PER_PROCESS size_t due_count;

size_t poison_length(const void *bytes, size_t size, uintptr_t address)
{
    const uint16_t poison = POISON;
    const char *next = bytes;
    /* It repeats, so if its first bytes are right, libc can hold the rest against those. */
    size_t doubtful = size > 2 && memcmp(next, next + 2, size - 2) == 0 ? 2 : size;
    for (size_t at = 0; at < doubtful; at++)
        if (next[at] != ((const char *)&poison)[(address + at) % 2])
            return at;
    return size;
}

bool padding_hides(uintptr_t address)
{
    if (!engine.has_paddings)
        return false;
    engine_lock();
    const struct padding *padding = padding_at(address);
    bool hides = padding && (padding->is_freed || address < padding->user.start ||
                             address >= padding->user.end);
    engine_unlock();
    return hides;
}

bool padding_user_range(uintptr_t address, uintptr_t *start, size_t *size)
{
    if (!engine.has_paddings)
        return false;
    engine_lock();
    const struct padding *padding = padding_at(address);
    if (padding) {
        *start = padding->user.start;
        *size = padding->user.end - padding->user.start;
    }
    engine_unlock();
    return padding;
}

uintptr_t padding_runtime_start(uintptr_t address)
{
    engine_lock();
    const struct padding *padding = padding_at(address);
    uintptr_t start = padding && padding->user.start == address ? padding->memory.start : 0;
    engine_unlock();
    return start;
}

bool padding_next(const struct backend *backend, struct padding *copy)
{
    engine_lock();
    const struct padding *padding = padding_from(range_end(&copy->range));
    while (padding && padding->backend != backend)
        padding = padding_from(range_end(&padding->range));
    if (padding)
        *copy = *padding;
    engine_unlock();
    return padding;
}

void padding_spoil(uintptr_t address)
{
    struct padding *padding = padding_at(address);
    if (padding)
        padding->is_spoiled = true;
}

/* A look costs a round trip to the GPU, so a line that keeps the zones whole gets ever fewer. */
void padding_note_launch(const struct block *block, bool site_is_new)
{
    uint64_t count = block->activity->launch_count;
    if (!paddings.root || !(site_is_new || options.fence || (count & (count - 1)) == 0))
        return;
    struct padding *padding = padding_at(block->range.start);
    if (padding && !padding->is_due && due_count < MOST_DUE) {
        padding->is_due = true;
        due[due_count++] = block->range.start;
    }
}

bool padding_take_due(const struct backend *backend, struct padding *into)
{
    for (size_t i = due_count; i-- > 0;) {
        struct padding *padding = padding_at(due[i]);
        const struct block *block = blocks_live_at(due[i]);
        bool is_there = padding && padding->is_due && block && block->activity;
        if (is_there && (padding->backend != backend ||
                         !order_is_finished(block->activity->launches[0].moment)))
            continue;
        due[i] = due[--due_count];
        if (is_there) {
            padding->is_due = false;
            *into = *padding;
            return true;
        }
    }
    return false;
}

/* The first address in the span that is not poison, or 0. */
static uintptr_t first_change(struct call *call, const struct padding *padding, uintptr_t start,
                              uintptr_t end)
{
    size_t size = end - start < LONGEST_CHECK ? end - start : LONGEST_CHECK;
    char *bytes = size ? malloc(size) : NULL;
    bool was_read =
        bytes && padding->backend->read(call, padding_part(padding, start, start + size), bytes);
    size_t length = was_read ? poison_length(bytes, size, start) : size;
    free(bytes);
    return length < size ? start + length : 0;
}

/* The newest launch since then is the likeliest, because the earlier ones had more looks. */
struct finding padding_blame(const struct call *call, enum finding_kind kind,
                             const struct block *block, uint64_t since)
{
    const struct work *launches = block->activity ? block->activity->launches : NULL;
    size_t count = 0;
    while (launches && count < RECENT_LAUNCHES && launches[count].moment > since)
        count++;
    if (!count)
        return finding_in_work(&(struct work){call->stack, call->api}, kind, "changed-unseen",
                               block);
    struct finding finding = finding_in_work(launches, kind, "changed", block);
    for (size_t i = 1; i < count; i++)
        finding.candidates[i - 1] = launches[i];
    if (count > 1)
        finding_add_detail(&finding, DETAIL_NUMBER("rivals", count - 1));
    return finding;
}

static void report(struct call *call, const struct padding *seen, enum finding_kind kind,
                   uintptr_t changed)
{
    stack_of(call);
    engine_lock();
    const struct block *block = blocks_live_at(seen->user.start);
    block = block ? block : blocks_freed_at(seen->user.start);
    struct padding *padding = padding_at(seen->user.start);
    if (block && padding && !padding->is_spoiled) {
        padding->is_spoiled = true;
        struct finding finding = padding_blame(
            call, kind, block, kind == FINDING_USE_AFTER_FREE ? block->died : seen->checked);
        if (changed < seen->user.start)
            finding_add_detail(&finding, DETAIL_NUMBER("before", seen->user.start - changed));
        else if (changed >= seen->user.end)
            finding_add_detail(&finding, DETAIL_NUMBER("behind", changed - seen->user.end));
        else
            finding_add_detail(&finding, DETAIL_NUMBER("offset", changed - seen->user.start));
        findings_add(&finding);
    }
    engine_unlock();
}

void padding_check_zones(struct call *call, const struct padding *seen)
{
    if (seen->is_spoiled)
        return;
    uintptr_t changed = first_change(call, seen, seen->user.end, seen->zones.end);
    changed = changed ? changed : first_change(call, seen, seen->zones.start, seen->user.start);
    if (changed) {
        report(call, seen, FINDING_OUT_OF_BOUNDS, changed);
        return;
    }
    engine_lock();
    struct padding *padding = padding_at(seen->user.start);
    const struct block *block = blocks_live_at(seen->user.start);
    bool is_idle = padding && block && block->activity;
    for (size_t i = 0; is_idle && i < RECENT_LAUNCHES; i++)
        is_idle = order_is_finished(block->activity->launches[i].moment);
    if (is_idle)
        padding->checked = block->activity->launches[0].moment;
    engine_unlock();
}

bool padding_poison_freed(struct call *call, const struct padding *padding, bool in_stream)
{
    /* An odd end shares its pair of bytes with the red zone, which holds the same. */
    struct stretch body =
        padding_part(padding, padding->user.start, padding->user.end + padding->user.end % 2);
    if (body.place.space != SPACE_DEVICE && body.size > LONGEST_CHECK)
        body.size = LONGEST_CHECK;
    return padding->backend->poison(call, body, in_stream);
}

void padding_check_freed(struct call *call, const struct padding *seen)
{
    bool has_poison = PART_IS_ON(poison) && !seen->is_guarded && !seen->is_spoiled;
    uintptr_t changed = has_poison ? first_change(call, seen, seen->user.start, seen->user.end) : 0;
    if (changed)
        report(call, seen, FINDING_USE_AFTER_FREE, changed);
}
