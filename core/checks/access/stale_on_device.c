/*
 * A region is suspect if some words of a variable have changed on the host since the last transfer,
 * and not on the device. But nothing tells which words a region reads, and correct programs do all
 * of the following:
 *   - They use both copies as scratch. So a word that both sides have changed clears the variable.
 *   - They prepare the next input, or receive a halo, while a region runs. So the verdict waits,
 *     and an upload of those bytes clears the region for good.
 *   - They let each side own a part of an array. So where the program transfers parts, a change to
 *     a part counts only if a download then overwrites it, or if a message brought it.
 *     Behind a device pointer, it never counts.
 *   - They overwrite the variable in the region, or keep a counter of the host's in a struct. Only
 *     the source can tell that, so the command has the last word (reports/analysis/suspects.c).
 */
#include "core/checks/access/stale_on_device.h"

#include "core/base/arena.h"
#include "core/base/lock.h"
#include "core/base/rounding.h"
#include "core/findings/findings.h"

enum { LARGER_THAN_A_STRUCT = 4096 };

struct comparison {
    struct span bytes;
    size_t changed, compared; /* in bytes */
    bool is_scratch, is_overwritten;
};

static void compare_word(struct comparison *result, const struct variable *variable,
                         const struct variable_use *use, size_t offset, uint64_t on_host)
{
    size_t size = variable->range.size;
    uint64_t agreed = word_at(variable->agreed, offset, size);
    uint64_t on_device = word_at(use->before, offset, size);
    if (on_host == on_device || (on_host == agreed && !variable->is_reused))
        return;
    bool is_fresh = variable->began_as_poison && on_device == poison_word_at(offset, size);
    if (on_device != agreed && !is_fresh && !variable->is_reused) {
        result->is_scratch = true;
        return;
    }
    size_t length = size - offset < WORD ? size - offset : WORD;
    uintptr_t start = variable->range.start + offset;
    result->bytes = span_around(result->bytes, (struct span){start, start + length});
    result->changed += length;
    result->is_overwritten |= word_at(use->after, offset, size) != on_device;
}

/* Pages that cannot be read are closed, and so the host has not changed them. */
static struct comparison compare(const struct variable *variable, const struct variable_use *use)
{
    static uint8_t piece[1 << 16]; /* under the lock */
    struct span used = variable_used_span(variable, use);
    struct comparison result = {.compared = span_size(used)};
    uintptr_t start = variable->range.start;
    size_t size = variable->range.size;
    size_t end = used.end - start == size ? size : round_down(used.end - start, WORD);
    for (size_t offset = round_up(used.start - start, WORD); offset < end && !result.is_scratch;) {
        size_t wanted = end - offset < sizeof piece ? end - offset : sizeof piece;
        size_t got = host_read(piece, start + offset, wanted);
        size_t usable = got == wanted ? got : round_down(got, WORD);
        if (variable->is_reused || memcmp(piece, variable->agreed + offset, usable) != 0)
            for (size_t at = 0; at < usable; at += WORD)
                compare_word(&result, variable, use, offset + at, word_at(piece, at, usable));
        uintptr_t next_page = round_up(start + offset + got + 1, SMALLEST_PAGE);
        offset = got == wanted ? offset + got : round_up(next_page - start, WORD);
    }
    return result;
}

static bool was_received(const struct variable *variable, struct span bytes)
{
    return spans_overlap(variable->received, bytes);
}

/* The end of the list of suspect uses, or NULL if this site would add nothing to it. */
static struct outdated_use **place_for(struct variable *variable, const struct visits *visits)
{
    struct outdated_use **link = &variable->on_device;
    for (; *link; link = &(*link)->next)
        if ((*link)->visits == visits || !(*link)->needs_source)
            return NULL;
    return link;
}

void stale_on_device_check(const struct work *region, struct variable *variable,
                           const struct variable_use *use, struct visits *visits,
                           bool changed_others)
{
    ASSERT_LOCKED();
    struct outdated_use **place = place_for(variable, visits);
    if (!place || visits->runs_ahead || use->needs_no_upload ||
        (variable->host_free.api && !variable->is_reused))
        return;
    struct comparison found = compare(variable, use);
    if (!found.changed || found.is_scratch)
        return;
    bool is_throughout = found.changed >= found.compared / 4 * 3;
    if (use->is_by_device_pointer && !is_throughout)
        return;
    /*
     * A region may have written the same results once more: if an earlier run of it wrote the
     * variable, or if it seems to change nothing at all.
     */
    bool may_overwrite = found.is_overwritten || visits->has_written ||
                         (variable->was_changed_by_region && !changed_others);
    bool may_be_struct = !is_throughout && variable->range.size < LARGER_THAN_A_STRUCT &&
                         !was_received(variable, found.bytes);
    bool needs_source =
        use->is_indirect || (!variable->is_reused && (may_overwrite || may_be_struct));
    *place = arena_allocate(sizeof **place);
    if (!*place)
        return;
    **place = (struct outdated_use){.region = *region,
                                    .last_transfer = variable->last_transfer,
                                    .visits = visits,
                                    .bytes = found.bytes,
                                    .changed = found.changed,
                                    .name = use->section.label,
                                    .is_throughout = is_throughout,
                                    .is_mapped_to = use->is_mapped_to,
                                    .is_reused = variable->is_reused,
                                    .needs_source = needs_source};
}

static void report(const struct variable *variable, const struct outdated_use *use)
{
    enum finding_reason reason = use->is_reused      ? REASON_STALE_DATA_REUSED
                                 : use->is_mapped_to ? REASON_STALE_DATA_PRESENT
                                                     : REASON_STALE_DATA_DEVICE;
    struct finding finding =
        finding_in_work(&use->region, reason, variable->block.site ? &variable->block : NULL);
    finding.key.label = variable->label;
    finding.bytes = variable->range.size;
    finding.earlier = use->last_transfer;
    finding.proof = use->needs_source ? PROOF_READ_IN_SOURCE : PROOF_GIVEN | PROOF_READ_IN_SOURCE;
    if (use->is_reused) {
        finding.block.freed_stack = variable->host_free.stack;
        finding.block.freed_api = variable->host_free.api;
    }
    finding_add_detail(&finding, DETAIL_NUMBER("offset", use->bytes.start - variable->range.start));
    finding_add_detail(&finding, DETAIL_NUMBER("changed", use->changed));
    if (!use->is_throughout)
        finding_add_detail(&finding, DETAIL_NUMBER("in_part", true));
    if (variable->was_changed_by_region && use->changed < variable->range.size && !use->is_reused)
        finding_add_detail(&finding, DETAIL_NUMBER("rest_may_be_newer", true));
    if (use->name)
        finding_add_detail(&finding, DETAIL_TEXT("used_as", use->name));
    findings_add(&finding);
}

static void take_off_list(struct outdated_use **link)
{
    struct outdated_use *use = *link;
    *link = use->next;
    arena_free(use, sizeof *use);
}

void stale_on_device_note_upload(struct variable *variable, struct span bytes)
{
    ASSERT_LOCKED();
    for (struct outdated_use **link = &variable->on_device; *link;) {
        if (spans_overlap((*link)->bytes, bytes)) {
            (*link)->visits->runs_ahead = true;
            take_off_list(link);
        } else {
            link = &(*link)->next;
        }
    }
}

void stale_on_device_note_download(struct variable *variable, struct span bytes)
{
    ASSERT_LOCKED();
    for (struct outdated_use **link = &variable->on_device; *link;) {
        if (bytes.start <= (*link)->bytes.start && bytes.end >= (*link)->bytes.end) {
            report(variable, *link);
            take_off_list(link);
        } else {
            link = &(*link)->next;
        }
    }
}

void stale_on_device_conclude(struct variable *variable)
{
    ASSERT_LOCKED();
    for (const struct outdated_use *use; (use = variable->on_device);) {
        if (use->is_throughout || !variable->is_transferred_in_parts ||
            was_received(variable, use->bytes))
            report(variable, use);
        take_off_list(&variable->on_device);
    }
}
