/* Applies what needs names and lines: the known owners, and grouping by source position. */
#include "reports/findings.h"

#include "reports/fields.h"
#include "reports/merging.h"
#include "reports/patterns.h"
#include "reports/suspects.h"
#include "reports/symbols.h"
#include "reports/wording.h"

#include <string.h>

bool finding_is_leftover(const json_t *finding)
{
    return field_is(finding, "kind", "leak") || field_is(finding, "kind", "resource-leak") ||
           field_is(finding, "kind", "held-at-exit");
}

static const char *find_owner(const json_t *finding, struct resolved origin)
{
    const char *kind = field_is(finding, "kind", "resource-leak") ? "resource-leak" : "leak";
    FOR_EACH(frame, origin.frames) {
        const json_t *rule = patterns_match_frame(patterns_built_in(), kind, frame);
        if (rule)
            return text_of(rule, "owner");
    }
    return origin.made_handle ? NULL : origin.library;
}

static void apply_owner(json_t *finding, struct resolved origin)
{
    const char *owner = find_owner(finding, origin);
    if (owner && !field_is(finding, "reason", "killed")) {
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
        struct resolved resolved = resolver_stack(resolver, json_object_get(candidate, "stack"));
        set_text(candidate, "call", resolved.call);
        json_object_set_new(candidate, "stack", resolved.frames);
        demangle_kernel(candidate);
    }
}

/* NULL for a suspect that is cleared. */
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
                            sites_resolve(resolver, json_object_get(raw, "holders")));
    demangle_kernel(finding);
    resolve_candidates(resolver, finding);
    bool is_vendor_call = true;
    const char *role = NULL;
    json_t *stack = NULL;
    json_object_foreach(json_object_get(raw, "stacks"), role, stack) {
        struct resolved resolved = resolver_stack(resolver, stack);
        if (strcmp(role, "at") == 0 && finding_is_leftover(finding))
            apply_owner(finding, resolved);
        if (strcmp(role, "at") == 0 || strcmp(role, "earlier") == 0)
            is_vendor_call &= resolved.library != NULL;
        json_object_set_new(stacks, role, resolved.frames);
        set_text(calls, role, resolved.call);
    }
    json_object_set_new(finding, "calls", calls);
    json_object_set_new(finding, "stacks", stacks);
    if (!field_is(finding, "severity", "suspect") || suspect_confirm(finding, is_vendor_call))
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

/* Sizes add up for what is left at the end. Elsewhere they describe the first occurrence. */
static void merge(json_t *findings)
{
    static const char *const keys[] = {"kind", "severity", "reason", "label",
                                       "type", "kernel",   "stacks", NULL};
    json_t *ends = json_array(), *others = json_array();
    FOR_EACH(finding, findings) {
        set_text(finding, "type", text_of(json_object_get(finding, "subject"), "type"));
        json_array_append(finding_is_leftover(finding) ? ends : others, finding);
    }
    merge_alike(ends, keys, (const char *const[]){"count", "bytes", NULL});
    merge_alike(others, keys, (const char *const[]){"count", NULL});
    json_array_clear(findings);
    json_array_extend(findings, others);
    json_array_extend(findings, ends);
    json_decref(ends);
    json_decref(others);
    FOR_EACH(finding, findings) {
        json_object_del(finding, "type");
    }
}

static int rank(const json_t *finding)
{
    static const char *const severities[] = {"error", "warning", "advice"};
    int place = 0;
    while (place < 3 && !field_is(finding, "severity", severities[place]))
        place++;
    return 2 * place + finding_is_leftover(finding);
}

/* Faults keep the order in which they happened, since the first often explains the rest. */
static int worst_first(const json_t *a, const json_t *b)
{
    if (rank(a) != rank(b))
        return rank(a) - rank(b);
    return finding_is_leftover(a) ? by_bytes(a, b) : 0;
}

json_t *findings_build(struct resolver *resolver, const json_t *raw)
{
    json_t *findings = json_array();
    FOR_EACH(finding, raw) {
        json_array_append_new(findings, resolve(resolver, finding));
    }
    blame_dropped_handles(findings);
    suspects_drop_proved(findings);
    merge(findings);
    FOR_EACH(finding, findings) {
        if (field_is(finding, "kind", "resource-leak") && number_of(finding, "count") > 1 &&
            !field_is(finding, "reason", "other"))
            set_text(finding, "severity", "error");
        wording_apply(finding);
    }
    sort_array(findings, worst_first);
    return findings;
}

json_t *findings_summarise(const json_t *findings)
{
    json_t *leaked = json_object();
    json_int_t counts[4] = {0};
    FOR_EACH(finding, findings) {
        counts[rank(finding) / 2]++;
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
