/* Applies what needs names and lines: the known owners, and grouping by source position. */
#include "reports/analysis/triage.h"

#include "core/interface/allocation_kinds.h"
#include "core/interface/kinds.h"
#include "reports/analysis/advice.h"
#include "reports/analysis/suspects.h"
#include "reports/analysis/tables.h"
#include "reports/support/json.h"
#include "reports/support/rows.h"
#include "reports/symbols/dwarf.h"
#include "reports/symbols/rules.h"
#include "reports/symbols/sources.h"
#include "reports/wording/wording.h"

#include <string.h>

bool finding_is_leftover(const json_t *finding)
{
    return field_is(finding, "kind", "leak") || field_is(finding, "kind", "resource-leak") ||
           field_is(finding, "kind", "held-at-exit");
}

static bool is_about_resource(const json_t *finding)
{
    for (enum allocation_kind kind = 0; kind < ALLOCATION_KIND_COUNT; kind++) {
        if (field_is(json_object_get(finding, "subject"), "type", allocation_kind_name(kind)))
            return !allocation_kind_has(kind, TRAIT_MEMORY);
    }
    return false;
}

/* The kind of error that glibc's malloc might have shown a note to be, or NULL. */
static const char *unproved_kind(const json_t *finding)
{
    if (!field_is(finding, "reason", "malloc"))
        return NULL;
    if (!is_about_resource(finding))
        return "leak";
    return number_of(finding, "count") > 1 ? "resource-leak" : NULL;
}

static const char *find_owner(const json_t *finding, struct resolved origin)
{
    const char *owner = is_about_resource(finding) ? origin.resource_owner : origin.memory_owner;
    return owner || origin.made_handle ? owner : origin.library;
}

static void apply_owner(json_t *finding, struct resolved origin)
{
    const char *owner = find_owner(finding, origin);
    if (owner && !field_is(finding, "reason", "killed") &&
        !field_is(finding, "reason", "finalize")) {
        set_text(finding, "kind", "held-at-exit");
        set_text(finding, "severity", "note");
        set_text(finding, "reason", "owner");
        set_text(finding, "owner", owner);
        json_object_del(finding, "global");
    } else if (origin.library) {
        set_text(finding, "library", origin.library);
    }
}

static void demangle_kernel(json_t *object)
{
    char *name = has(object, "kernel") ? demangle(text_of(object, "kernel")) : NULL;
    set_text(object, "kernel", name);
    free(name);
}

static void resolve_candidates(struct resolver *resolver, json_t *finding)
{
    FOR_EACH(candidate, json_object_get(finding, "candidates")) {
        struct resolved resolved =
            resolver_stack(resolver, json_object_get(candidate, "stack"), NULL);
        set_text(candidate, "call", resolved.call);
        json_object_set_new(candidate, "stack", resolved.frames);
        demangle_kernel(candidate);
    }
}

/* A crash in abort or memcpy is the fault of the line that called it. */
static void fold_libc(json_t *frames, json_t *folded)
{
    while (json_array_size(frames) > 1 && patterns_built_in("startup", json_array_get(frames, 0))) {
        json_array_append(folded, json_array_get(frames, 0));
        json_array_remove(frames, 0);
    }
    sources_vouch_for(json_array_get(frames, 0));
}

/* NULL for a suspect that is cleared, and for advice that nobody could follow. */
static json_t *resolve(struct resolver *resolver, const json_t *raw)
{
    json_t *finding = json_deep_copy(raw), *stacks = json_object(), *calls = json_object();
    if (has(raw, "global")) {
        char *name = resolver_variable(resolver, json_object_get(raw, "global"));
        set_text(finding, "global", name);
        free(name);
        if (resolver_is_in_library(resolver, json_object_get(raw, "global")))
            set_text(finding, "reason", "library");
    }
    if (has(raw, "variable")) { /* GCC hands the runtime no names */
        char *name = resolver_symbol(resolver, json_object_get(raw, "variable"));
        if (name)
            name[strcspn(name, ".")] = '\0'; /* a function's static is called values.0 */
        set_text(finding, "label", name);
        json_object_del(finding, "variable");
        free(name);
    }
    if (has(raw, "holders"))
        json_object_set_new(finding, "holders",
                            tables_of_holders(resolver, json_object_get(raw, "holders")));
    demangle_kernel(finding);
    resolve_candidates(resolver, finding);
    bool is_vendor_call = true, stands = true;
    const char *role = NULL;
    json_t *stack = NULL;
    json_object_foreach(json_object_get(raw, "stacks"), role, stack) {
        struct resolved resolved = resolver_stack(resolver, stack, array_in(finding, "folded"));
        if (field_is(finding, "kind", "crash"))
            fold_libc(resolved.frames, array_in(finding, "folded"));
        if (has(stack, "cut_at"))
            set_number(finding, "stack_cut_at", number_of(stack, "cut_at"));
        if (strcmp(role, "at") == 0 && !has(finding, "range"))
            json_object_set(finding, "range", json_object_get(stack, "range"));
        if (strcmp(role, "at") == 0 && field_is(finding, "severity", "advice"))
            stands = advice_is_actionable(finding, resolved);
        if (strcmp(role, "at") == 0 && finding_is_leftover(finding))
            apply_owner(finding, resolved);
        if (strcmp(role, "at") == 0 || strcmp(role, "earlier") == 0)
            is_vendor_call &= resolved.library != NULL;
        json_object_set_new(stacks, role, resolved.frames);
        set_text(calls, role, resolved.call);
    }
    json_object_set_new(finding, "calls", calls);
    json_object_set_new(finding, "stacks", stacks);
    if (stands &&
        (!field_is(finding, "severity", "suspect") || suspect_confirm(finding, is_vendor_call)))
        return finding;
    json_decref(finding);
    return NULL;
}

static bool line_drops_handles(const json_t *findings, const json_t *finding)
{
    FOR_EACH(other, findings) {
        if (finding_is_leftover(other) && !field_is(other, "kind", "held-at-exit") &&
            json_equal(json_object_get(other, "stacks"), json_object_get(finding, "stacks")))
            return true;
    }
    return has(json_object_get(finding, "details"), "growth_steps");
}

/*
 * A vendor library's own tables hold what it made once for itself, and also what it made for each
 * handle. That is a leak where the same line shows in another way that it drops its handles.
 */
static void blame_dropped_handles(json_t *findings)
{
    FOR_EACH(finding, findings) {
        if (field_is(finding, "reason", "library") && has(finding, "library") &&
            has(json_object_get(finding, "subject"), "size") &&
            line_drops_handles(findings, finding)) {
            set_text(finding, "kind", "leak");
            set_text(finding, "severity", "error");
            set_text(finding, "reason", "exit");
            json_object_del(finding, "global");
        }
    }
}

/* A sum over several GPUs names none. */
static void drop_device_unless_same(json_t *sum, const json_t *part)
{
    json_t *subject = json_object_get(sum, "subject");
    if (!json_equal(json_object_get(subject, "device"),
                    json_object_get(json_object_get(part, "subject"), "device")))
        json_object_del(subject, "device");
}

void finding_add_up(json_t *sum, const json_t *part)
{
    for (const char *const *key = KEYS("count", "bytes", "nanoseconds"); *key; key++)
        if (has(part, *key))
            add_number(sum, *key, part);
    drop_device_unless_same(sum, part);
    wording_apply(sum);
}

/* Sizes add up for advice and for what is left at the end. Elsewhere they are the first's. */
static json_t *merge(json_t *index, json_t *finding, bool by_device)
{
    bool adds_up = finding_is_leftover(finding) || has(finding, "nanoseconds");
    const json_t *subject = json_object_get(finding, "subject");
    json_t *device = json_object_get(subject, "device");
    json_object_set_new(finding, "place",
                        json_pack("[ssO?]", text_of(subject, "type"),
                                  adds_up ? text_of(subject, "space") : "",
                                  adds_up && by_device ? device : NULL));
    json_t *first = merge_into(index, finding,
                               KEYS("kind", "severity", "expected", "reason", "may_be", "label",
                                    "place", "kernel", "stacks"),
                               adds_up ? KEYS("count", "bytes", "nanoseconds") : KEYS("count"));
    json_object_del(finding, "place");
    if (adds_up)
        drop_device_unless_same(first, finding);
    return first;
}

/* Each rank has a GPU of its own, so their findings are joined. */
json_t *finding_merge_into(json_t *index, json_t *finding)
{
    return merge(index, finding, false);
}

int finding_severity(const json_t *finding)
{
    int severity = SEVERITY_ERROR;
    while (severity < SEVERITY_NOTE && !field_is(finding, "severity", severity_name(severity)))
        severity++;
    return severity;
}

static int rank(const json_t *finding)
{
    return 2 * finding_severity(finding) + finding_is_leftover(finding);
}

/* Faults keep the order in which they happened, since the first often explains the rest. */
static int worst_first(const json_t *a, const json_t *b)
{
    if (rank(a) != rank(b))
        return rank(a) - rank(b);
    return finding_is_leftover(a) ? by_bytes(a, b) : by_field(a, b, "nanoseconds");
}

void findings_sort(json_t *findings)
{
    sort_array(findings, worst_first);
}

/* Says whether it stays. */
static bool settle(json_t *finding)
{
    if (field_is(finding, "severity", "advice") && !advice_is_worthwhile(finding))
        return false;
    if (field_is(finding, "kind", "resource-leak") && number_of(finding, "count") > 1 &&
        !field_is(finding, "reason", "other"))
        set_text(finding, "severity", "error");
    if (has(finding, "expected"))
        set_text(finding, "severity", "note");
    set_text(finding, "may_be", unproved_kind(finding));
    wording_apply(finding);
    return true;
}

json_t *findings_build(struct resolver *resolver, const json_t *raw)
{
    json_t *all = json_array(), *index = json_object(), *findings = json_array(), *finding = NULL;
    FOR_EACH(each, raw) {
        json_array_append_new(all, json_is_object(each) ? resolve(resolver, each) : NULL);
    }
    blame_dropped_handles(all);
    suspects_drop_proved(all);
    FOR_EACH(each, all) {
        merge(index, each, true);
    }
    const char *identity = NULL;
    json_object_foreach(index, identity, finding) {
        if (settle(finding))
            json_array_append(findings, finding);
    }
    findings_sort(findings);
    json_decref(index);
    json_decref(all);
    return findings;
}

json_t *findings_summarise(const json_t *findings)
{
    json_t *leaked = json_object();
    json_int_t counts[4] = {0};
    FOR_EACH(finding, findings) {
        counts[finding_severity(finding)]++;
        if (field_is(finding, "kind", "leak")) {
            add_number(leaked, "bytes", finding);
            add_number(leaked, "count", finding);
        }
    }
    json_t *summary =
        json_pack("{sIsIsIsIsIsI}", "errors", counts[0], "warnings", counts[1], "advice", counts[2],
                  "notes", counts[3], "leaked_bytes", number_of(leaked, "bytes"), "leaked_blocks",
                  number_of(leaked, "count"));
    json_decref(leaked);
    return summary;
}
