/*
 * Arithmetic leaves traces of poison. A NaN keeps its payload, though its sign, its quiet bit and
 * its width may change. That proves a read of poison. An integer stays near to its old value, and
 * NVIDIA's GPUs turn a float into their one NaN, which is also INT_MAX. Those two count only if the
 * region was given a variable that it left unwritten, or if the source shows the read.
 *
 * Programs compute on padding that they never use, so a variable is tainted only if most of what a
 * region has written to it has such traces. That is reported when the result reaches the host, and
 * it names the variable that the poison came from.
 */
#include "core/checks/access/poison_spread.h"

#include "core/base/lock.h"
#include "core/base/rounding.h"
#include "core/findings/findings.h"

enum trace { TRACE_NONE, TRACE_LIKELY, TRACE_CERTAIN, TRACE_COUNT };

static const uint32_t poison_float = POISON * 0x00010001U;
static const uint64_t poison_double = POISON * 0x0001000100010001U;

static enum trace trace_in_half(uint32_t half)
{
    enum { MAGNITUDE = 0x7fffffff, FROM_DOUBLE = 0x7fefffaf, NEAR = 1 << 16 };
    if ((half & MAGNITUDE) == (poison_float & MAGNITUDE) || (half & MAGNITUDE) == FROM_DOUBLE)
        return TRACE_CERTAIN;
    return half == MAGNITUDE || half - (poison_float - NEAR) <= 2 * NEAR ? TRACE_LIKELY
                                                                         : TRACE_NONE;
}

static enum trace trace_at(const uint8_t *bytes, size_t offset, size_t size)
{
    static const uint64_t payload = 0x7ff7ffffffffffff, from_float = 0x7ff6bffea0000000;
    static const uint64_t widened_nan = 0x7ff7ffffe0000000; /* NVIDIA's float, as a double */
    uint64_t word = word_at(bytes, offset, size);
    if ((word & payload) == (poison_double & payload) || (word & payload) == from_float)
        return TRACE_CERTAIN;
    if ((word & payload) == widened_nan)
        return TRACE_LIKELY;
    enum trace low = trace_in_half((uint32_t)word);
    enum trace high = size - offset > sizeof(uint32_t) ? trace_in_half(word >> 32) : low;
    return low < high ? low : high;
}

static bool is_poison_at(const uint8_t *bytes, size_t offset, size_t size)
{
    return word_at(bytes, offset, size) == poison_word_at(offset, size);
}

static bool is_all_poison(const uint8_t *bytes, size_t first, size_t end, size_t size)
{
    for (size_t offset = first; offset < end; offset += WORD)
        if (!is_poison_at(bytes, offset, size))
            return false;
    return true;
}

/* Looks among the region's other variables for one that is tainted, or wholly unwritten. */
static bool find_source(struct taint *taint, const struct variable *result,
                        const struct variable_use *uses, size_t count)
{
    for (const struct variable_use *use = uses; use < uses + count; use++) {
        const struct variable *other = use->serial ? variable_at(use->section.host) : NULL;
        if (!other || other == result || other->serial != use->serial || use->is_indirect)
            continue;
        if (other->began_as_poison && is_all_poison(use->after, 0, use->size, use->size)) {
            taint->source = other->block;
            return true;
        }
        if (other->taint.source.site && !other->taint.needs_source) {
            taint->source = other->taint.source;
            return true;
        }
    }
    return false;
}

void poison_spread_note_region(const struct work *region, struct variable *variable,
                               const struct variable_use *use, const struct variable_use *uses,
                               size_t count)
{
    ASSERT_LOCKED();
    size_t words[TRACE_COUNT] = {0};
    bool replaces_poison = false;
    struct taint taint = {.region = *region, .source = variable->block, .name = use->section.label};
    for (size_t offset = 0, size = use->size; offset < size; offset += WORD) {
        if (word_at(use->before, offset, size) == word_at(use->after, offset, size))
            continue;
        enum trace trace = trace_at(use->after, offset, size);
        words[trace]++;
        if (trace == TRACE_NONE)
            continue;
        uintptr_t start = variable->range.start + offset;
        taint.bytes = span_around(taint.bytes, (struct span){start, start + WORD});
        replaces_poison |= is_poison_at(use->before, offset, size);
    }
    taint.is_slight = words[TRACE_LIKELY] + words[TRACE_CERTAIN] <= words[TRACE_NONE];
    if (taint.is_slight && (!words[TRACE_CERTAIN] || variable->taint.region.api))
        return;
    bool has_source = find_source(&taint, variable, uses, count);
    taint.needs_source = !has_source && words[TRACE_CERTAIN] < words[TRACE_LIKELY];
    /* the poison was here before, or came in a private variable */
    if (!has_source && !replaces_poison) {
        if (taint.needs_source)
            return;
        taint.source = variable->taint.source;
    }
    variable->taint = taint;
}

/*
 * Poison soon reaches every result, so each source is reported once. An unknown source may be one
 * that was reported, so it counts only as the first.
 */
static bool is_news(const struct site *source)
{
    static PER_PROCESS const struct site *reported[64];
    static PER_PROCESS size_t count;
    for (size_t i = 0; i < count; i++)
        if (reported[i] == source || !source)
            return false;
    if (count < LENGTH(reported))
        reported[count++] = source;
    return true;
}

void poison_spread_check_download(const struct call *call, struct variable *variable,
                                  struct span bytes)
{
    ASSERT_LOCKED();
    const struct taint *taint = &variable->taint;
    struct span common = span_common(bytes, taint->bytes);
    if (!common.end || taint->is_slight)
        return;
    size_t size = variable->range.size, traces = 0, words = 0;
    size_t first = round_down(common.start - variable->range.start, WORD);
    size_t end = common.end - variable->range.start;
    for (size_t offset = first; offset < end; offset += WORD, words++)
        traces += trace_at(variable->agreed, offset, size) != TRACE_NONE;
    /* A download of nothing but poison has its own finding. */
    if (2 * traces <= words ||
        is_all_poison(variable->agreed, round_down(bytes.start - variable->range.start, WORD),
                      bytes.end - variable->range.start, size))
        return;
    if (!taint->needs_source && !is_news(taint->source.site))
        return;
    struct finding finding = finding_in_call(call, REASON_UNINITIALIZED_READ_COMPUTED,
                                             taint->source.site ? &taint->source : NULL);
    finding.earlier = taint->region;
    finding.proof = taint->needs_source ? PROOF_READ_IN_SOURCE : PROOF_GIVEN;
    if (variable->label)
        finding_add_detail(&finding, DETAIL_TEXT("result", variable->label));
    if (taint->needs_source && taint->name)
        finding_add_detail(&finding, DETAIL_TEXT("used_as", taint->name));
    findings_add(&finding);
}
