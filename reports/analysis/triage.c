/*
 * The library knows only addresses, so it leaves open all that takes names and lines. Here each
 * finding gets its stacks. What a known framework or vendor library keeps becomes a note, a suspect
 * becomes a warning or goes, and so does advice that nobody could follow. Findings of the same
 * lines are then joined, and only their sums decide whether advice is worth giving, and whether a
 * site has left so many resources that it is an error.
 */
#include "reports/analysis/triage.h"

#include "reports/analysis/advice.h"
#include "reports/analysis/growth.h"
#include "reports/analysis/inside.h"
#include "reports/analysis/open_constructs.h"
#include "reports/analysis/suspects.h"
#include "reports/analysis/tables.h"
#include "reports/symbols/dwarf.h"
#include "reports/symbols/fortran_names.h"
#include "reports/symbols/rules.h"
#include "reports/wording/wording.h"

#include <string.h>

/* The kind of error that glibc's malloc might have shown a note to be, or FINDING_KIND_COUNT. */
static enum finding_kind unproved_kind(const struct finding *finding)
{
    if (finding->reason != REASON_HELD_AT_EXIT_MALLOC)
        return FINDING_KIND_COUNT;
    if (!finding_is_about_resource(finding))
        return FINDING_LEAK;
    return finding->count > 1 ? FINDING_RESOURCE_LEAK : FINDING_KIND_COUNT;
}

static const char *find_owner(const struct finding *finding, struct resolved origin)
{
    const char *owner =
        finding_is_about_resource(finding) ? origin.resource_owner : origin.memory_owner;
    return owner || origin.made_handle ? owner : origin.library;
}

static void apply_owner(struct finding *finding, struct resolved origin)
{
    const char *owner = find_owner(finding, origin);
    if (owner && finding->reason != REASON_HELD_AT_EXIT_KILLED &&
        finding->reason != REASON_LEAK_FINALIZE) {
        finding_change_reason(finding, REASON_HELD_AT_EXIT_OWNER);
        finding->severity = SEVERITY_NOTE;
        finding->owner = owner;
        finding->global = NULL;
    } else {
        finding->library = origin.library;
    }
}

static const char *demangled(struct storage *storage, const char *kernel)
{
    return kernel ? storage_take_text(storage, demangle(kernel)) : NULL;
}

static void name_variables(struct resolver resolver, const struct raw_finding *raw,
                           struct finding *finding)
{
    if (raw->global.is_present) {
        finding->global = fortran_source_name(resolver_variable(resolver, raw->global));
        if (finding->kind == FINDING_HELD_AT_EXIT && resolver_is_in_library(resolver, raw->global))
            finding_change_reason(finding, REASON_HELD_AT_EXIT_LIBRARY);
    }
    char *name = resolver_symbol(resolver, raw->variable); /* GCC hands the runtime no names */
    if (name) {
        name[strcspn(name, ".")] = '\0'; /* a function's static is called values.0 */
        finding->label = fortran_source_name(storage_take_text(resolver.report->storage, name));
    } else if (finding->kind == FINDING_STALE_DATA && finding->label && !finding->subject) {
        finding->label = /* a declare target variable is known by its symbol */
            fortran_source_name(demangled(resolver.report->storage, finding->label));
    }
}

static struct candidates resolve_candidates(struct resolver resolver, struct raw_candidates raws)
{
    struct storage *storage = resolver.report->storage;
    struct candidates candidates = {0};
    FOR_EACH(raw, raws) {
        struct call_site site = resolver_stack(resolver, &raw->stack, NULL).site;
        APPEND(storage, candidates,
               (struct candidate){demangled(storage, raw->kernel), site.call, site.stack});
    }
    return candidates;
}

/* A crash in abort or memcpy is the fault of the line that called it. */
static void fold_libc(struct storage *storage, struct stack *stack, struct stack *folded)
{
    while (stack->count > 1 && rules_built_in(RULE_STARTUP, &stack->items[0])) {
        APPEND(storage, *folded, stack->items[0]);
        *stack = stack_of_callers(*stack);
    }
}

static struct resolved resolve_role(struct resolver resolver, const struct raw_stack *raw,
                                    struct finding *finding, enum stack_role role)
{
    struct resolved resolved = resolver_stack(resolver, raw, &finding->folded);
    finding->calls[role] = resolved.site.call;
    finding->stacks[role] = resolved.site.stack;
    if (finding->kind == FINDING_CRASH)
        fold_libc(resolver.report->storage, &finding->stacks[role], &finding->folded);
    if (raw->cut_at.is_set)
        finding->stack_cut_at = raw->cut_at;
    return resolved;
}

/*
 * Whether spacesan follows this owner's pool. Such a pool answers a failed allocation by emptying
 * its cache, and gets a finding of its own if that does not help.
 */
static bool has_pool_of(const struct report *report, const char *owner)
{
    FOR_EACH(usage, report->memory) {
        FOR_EACH(pool, usage->pools) {
            if (owner && same_text(pool->name, owner))
                return true;
        }
    }
    return false;
}

/*
 * Whether a vendor library made the finding's call. A race needs both of its calls to be a
 * library's. For a kernel's argument, the earlier call counts, which launched or captured it.
 */
static bool is_vendor_call(const struct finding *finding, const struct resolved *origins)
{
    if (!finding->stacks[ROLE_EARLIER].is_present)
        return origins[ROLE_AT].library;
    return origins[ROLE_EARLIER].library &&
           (origins[ROLE_AT].library || finding->kind == FINDING_DEVICE_ACCESSED_HOST);
}

/* Returns false for a suspect that is cleared, and for advice that nobody could follow. */
static bool resolve(struct resolver resolver, const struct raw_finding *raw,
                    struct finding *finding)
{
    *finding = raw->finding;
    name_variables(resolver, raw, finding);
    finding->holders = tables_of_holders(resolver, raw->holders);
    finding->kernel = demangled(resolver.report->storage, finding->kernel);
    finding->candidates = resolve_candidates(resolver, raw->candidates);
    struct resolved origins[ROLE_COUNT] = {0};
    for (enum stack_role role = ROLE_AT; role < ROLE_COUNT; role++)
        if (raw->stacks[role].frames.is_present)
            origins[role] = resolve_role(resolver, &raw->stacks[role], finding, role);
    inside_resolve(resolver, raw, finding);
    if (!finding->range)
        finding->range = origins[ROLE_AT].site.range;
    if (raw->proof & PROOF_VOID_IN_OPEN_CONSTRUCT)
        open_constructs_excuse(finding);
    if (finding_is_leftover(finding))
        apply_owner(finding, origins[ROLE_AT]);
    if (finding->reason == REASON_OUT_OF_MEMORY_REQUEST &&
        has_pool_of(resolver.report, origins[ROLE_AT].memory_owner))
        return false;
    if (finding->severity == SEVERITY_ADVICE)
        return advice_is_actionable(finding, origins[ROLE_AT]);
    return finding->severity != SEVERITY_SUSPECT ||
           suspect_confirm(finding, raw->proof, is_vendor_call(finding, origins));
}

static bool have_equal_stacks(const struct finding *a, const struct finding *b)
{
    for (enum stack_role role = 0; role < ROLE_COUNT; role++)
        if (!stacks_are_equal(a->stacks[role], b->stacks[role]))
            return false;
    return true;
}

static bool line_drops_handles(struct findings findings, const struct finding *finding)
{
    FOR_EACH(other, findings) {
        if (finding_is_leftover(other) && other->kind != FINDING_HELD_AT_EXIT &&
            have_equal_stacks(other, finding))
            return true;
    }
    return finding_detail(finding, "growth_steps");
}

/*
 * A vendor library's own tables hold what it made once for itself, and also what it made for each
 * handle. That is a leak where the same line shows in another way that it drops its handles.
 */
static void blame_dropped_handles(struct findings findings)
{
    FOR_EACH(finding, findings) {
        if (finding->reason == REASON_HELD_AT_EXIT_LIBRARY && finding->library &&
            finding->subject && finding->subject->size.is_set &&
            line_drops_handles(findings, finding)) {
            finding_change_reason(finding, REASON_LEAK_EXIT);
            finding->severity = SEVERITY_ERROR;
            finding->global = NULL;
        }
    }
}

/* Drops the advice on growth where the same stack has a leak, which says more. */
static void drop_growth_of_leaks(struct findings *findings)
{
    for (size_t i = findings->count; i-- > 0;) {
        const struct finding *growth = &findings->items[i];
        for (size_t j = 0; growth->kind == FINDING_GROWTH && j < findings->count; j++) {
            if (findings->items[j].kind == FINDING_LEAK &&
                stacks_are_equal(findings->items[j].stacks[ROLE_AT], growth->stacks[ROLE_AT])) {
                REMOVE(*findings, i);
                break;
            }
        }
    }
}

static bool reads_freed_memory(const struct finding *read, struct findings findings)
{
    FOR_EACH(other, findings) {
        const struct named_value *side =
            other->reason == REASON_USE_AFTER_FREE_COPY ? finding_detail(other, "side") : NULL;
        if (side && same_text(side->text, "source") && other->count >= read->count &&
            stacks_are_equal(other->stacks[ROLE_AT], read->stacks[ROLE_AT]))
            return true;
    }
    return false;
}

/* A copy from freed memory also finds it unwritten, but the use after free is the one mistake. */
static void drop_unwritten_if_freed(struct findings *findings)
{
    for (size_t i = findings->count; i-- > 0;)
        if (findings->items[i].kind == FINDING_UNINITIALIZED_READ &&
            reads_freed_memory(&findings->items[i], *findings))
            REMOVE(*findings, i);
}

static struct findings join_alike(struct storage *storage, struct findings findings)
{
    struct findings joined = {0};
    struct index index = {0};
    RESERVE(storage, joined, findings.count);
    FOR_EACH(finding, findings) {
        size_t at = index_enter(&index, finding_key(finding, true));
        if (at == joined.count)
            APPEND(storage, joined, *finding);
        else
            finding_add(&joined.items[at], finding);
    }
    index_clear(&index);
    return joined;
}

/* Judges a finding by its sums. Returns whether it stays. */
static bool settle(struct storage *storage, struct finding *finding)
{
    if (finding->severity == SEVERITY_ADVICE && !advice_is_worthwhile(finding))
        return false;
    if (finding->kind == FINDING_RESOURCE_LEAK && finding->count > 1 &&
        !finding_is_past_limit(finding))
        finding->severity = SEVERITY_ERROR;
    if (finding->expected)
        finding->severity = SEVERITY_NOTE;
    finding->may_be = unproved_kind(finding);
    wording_apply(storage, finding);
    return true;
}

struct findings triage_findings(struct resolver resolver, struct raw_findings raws)
{
    struct storage *storage = resolver.report->storage;
    struct findings resolved = {0};
    struct growing_sites growing = {0};
    RESERVE(storage, resolved, raws.count);
    FOR_EACH(raw, raws) {
        struct finding finding;
        if (!resolve(resolver, raw, &finding))
            continue;
        if (finding.kind == FINDING_GROWTH)
            APPEND(storage, growing, (struct growing_site){finding, &raw->trend});
        else
            APPEND(storage, resolved, finding);
    }
    growth_judge_lines(storage, growing, &resolved);
    blame_dropped_handles(resolved);
    drop_growth_of_leaks(&resolved);
    drop_unwritten_if_freed(&resolved);
    inside_drop_mere_effects(&resolved);
    suspects_drop_proved(storage, &resolved);
    struct findings joined = join_alike(storage, resolved);
    KEEP_IF(finding, joined, settle(storage, finding));
    SORT(joined, findings_worst_first);
    return joined;
}
