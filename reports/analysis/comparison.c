/* Knows a site by the names of its functions, since a rebuild moves lines and addresses. */
#include "reports/analysis/comparison.h"

#include "core/base/options.h"
#include "core/interface/kinds.h"
#include "reports/analysis/tables.h"
#include "reports/analysis/triage.h"
#include "reports/analysis/verdict.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/support/rows.h"
#include "reports/symbols/site_names.h"
#include "reports/wording/captions.h"
#include "reports/wording/wording.h"

#include <string.h>

static char *identity_of(const json_t *row, const char *place, enum precision precision)
{
    char *site = site_name(row, precision);
    char *identity = format("%s;%s;%s", place, text_of(row, "kind"), site);
    free(site);
    return identity;
}

/* Lists of findings, by identity. Those of one line are added up, whichever thread or GPU had them.
 */
static json_t *index_findings(const json_t *report, enum precision precision)
{
    json_t *index = json_object(), *by_lines = json_object();
    FOR_EACH(finding, json_object_get(report, "findings")) {
        if (finding_severity(finding) == SEVERITY_NOTE)
            continue;
        char *identity = identity_of(finding, text_of(finding, "severity"), precision);
        char *lines = identity_of(finding, text_of(finding, "severity"), BY_LINES);
        json_t *first = json_object_get(by_lines, lines);
        if (first && (finding_is_leftover(finding) || has(finding, "nanoseconds"))) {
            finding_add_up(first, finding);
        } else if (!first || !json_equal(json_object_get(first, "reason"),
                                         json_object_get(finding, "reason"))) {
            json_object_set_new_nocheck(by_lines, lines, first = json_deep_copy(finding));
            json_array_append(array_in(index, identity), first);
        }
        free(lines);
        free(identity);
    }
    json_decref(by_lines);
    return index;
}

static bool has_check(const json_t *report, const char *name)
{
    FOR_EACH(check, json_object_get(report, "checks")) {
        if (strcmp(string_of(check), name) == 0)
            return true;
    }
    return !has(report, "checks");
}

/* What the new run failed to check. Its findings and budgets are judged apart. */
struct shortfall {
    bool of_run, of_checks;
};

static struct shortfall find_shortfall(json_t *regressions, const json_t *old, const json_t *new)
{
    struct shortfall shortfall = {0};
    json_t *reasons = verdict_reasons(new, old);
    FOR_EACH(reason, reasons) {
        shortfall.of_run |= !strstr(string_of(reason), "over max_");
        json_array_append(regressions, reason);
    }
    json_decref(reasons);
    FOR_EACH(check, json_object_get(old, "checks")) {
        if (has_check(new, string_of(check)))
            continue;
        shortfall.of_checks = true;
        if (!shortfall.of_run)
            append_text(regressions, "the new run checked less: %s was off", string_of(check));
    }
    return shortfall;
}

/* Whether the new run would have had the finding, had it still been there. */
static bool was_looked_for(const json_t *finding, const json_t *new, struct shortfall shortfall)
{
    if (shortfall.of_run)
        return false;
    if (field_is(finding, "kind", "duplicate-copy") || field_is(finding, "kind", "round-trip"))
        return has_check(new, "content_hashes");
    return !shortfall.of_checks || finding_is_leftover(finding) ||
           finding_severity(finding) == SEVERITY_ADVICE;
}

/* Only reports that list their checks also give the scopes of their frames. */
static enum precision precision_of(const json_t *old, const json_t *new)
{
    return has(old, "checks") && has(new, "checks") ? BY_SCOPES : BY_FUNCTIONS;
}

static bool has_risen(json_int_t old, json_int_t new, double tolerance)
{
    return (double)new > (double)old *(1 + tolerance / 100);
}

/* Of several in one function, those of equal size are each other's. The rest pair off in order. */
static void compare_alike(json_t *result, json_t *olds, json_t *news, double tolerance)
{
    for (size_t n = json_array_size(news); n-- > 0;) {
        FOR_EACH(old, olds) {
            if (by_bytes(old, json_array_get(news, n)) == 0) {
                json_array_remove(olds, old_index);
                json_array_remove(news, n);
                break;
            }
        }
    }
    FOR_EACH(new, news) {
        const json_t *old = json_array_get(olds, 0);
        if (!old)
            json_array_append(array_in(result, "new"), new);
        else if ((finding_is_leftover(new) || has(new, "nanoseconds")) &&
                 has_risen(number_of(old, "bytes"), number_of(new, "bytes"), tolerance))
            json_array_append(array_in(result, "worse"), new);
        json_array_remove(olds, 0);
    }
}

static void compare_findings(json_t *result, const json_t *old, const json_t *new, double tolerance)
{
    struct shortfall shortfall = find_shortfall(array_in(result, "regressions"), old, new);
    json_t *olds = index_findings(old, precision_of(old, new));
    json_t *news = index_findings(new, precision_of(old, new)), *alike = NULL;
    const char *identity = NULL;
    json_object_foreach(news, identity, alike) {
        compare_alike(result, json_object_get(olds, identity), alike, tolerance);
    }
    json_object_foreach(olds, identity, alike) {
        FOR_EACH(finding, alike) {
            json_array_append(
                array_in(result, was_looked_for(finding, new, shortfall) ? "fixed" : "unchecked"),
                finding);
        }
    }
    json_decref(olds);
    json_decref(news);
    for (const char *const *change = KEYS("new", "worse"); *change; change++) {
        FOR_EACH(finding, json_object_get(result, *change)) {
            if (finding_severity(finding) <= options.fail_on)
                append_text(array_in(result, "regressions"), "%s %s: %s", *change,
                            text_of(finding, "kind"), text_of(finding, "message"));
        }
    }
}

/* Takes the key over. */
static void add_to_side(json_t *index, char *key, const json_t *model, const char *side,
                        json_int_t amount)
{
    json_t *row = json_object_get(index, key);
    if (!row) {
        json_object_set_new_nocheck(index, key, row = json_pack("{sisi}", "old", 0, "new", 0));
        json_object_update(row, (json_t *)model);
        set_text(row, "name", model ? NULL : key);
    }
    json_t *addend = json_pack("{sI}", side, amount);
    add_number(row, side, addend);
    json_decref(addend);
    free(key);
}

static void add_figures(json_t *figures, json_t *sites, const json_t *report, const char *side,
                        enum precision precision)
{
    FOR_EACH(usage, json_object_get(report, "memory")) {
        char *place = caption_of_place(usage, "space", "device");
        add_to_side(figures, format("peak of %s", place), NULL, side, number_of(usage, "peak"));
        FOR_EACH(site, json_object_get(usage, "live_sites")) {
            add_to_side(sites, identity_of(site, place, precision), site, side,
                        number_of(site, "bytes"));
        }
        free(place);
    }
    FOR_EACH(row, json_object_get(report, "traffic")) {
        add_to_side(figures, caption_of_pair(row), NULL, side, number_of(row, "bytes"));
    }
    add_to_side(figures, format("all copies"), NULL, side, tables_copied_bytes(report));
}

json_t *compare(const json_t *old, const json_t *new, double tolerance)
{
    json_t *result = json_pack("{s[]s[]s[]s[]s[]s[]s[]}", "regressions", "new", "worse", "fixed",
                               "unchecked", "figures", "grown");
    json_t *figures = json_object(), *sites = json_object(), *row = NULL;
    const char *name = NULL;
    compare_findings(result, old, new, tolerance);
    add_figures(figures, sites, old, "old", precision_of(old, new));
    add_figures(figures, sites, new, "new", precision_of(old, new));
    json_object_foreach(figures, name, row) {
        json_int_t before = number_of(row, "old"), after = number_of(row, "new");
        if (before != after)
            json_array_append(array_in(result, "figures"), row);
        /* Traffic that only moves to another pair, as it does when a buffer is pinned, is no worse.
         */
        if (has_risen(before, after, tolerance) && !strstr(name, "->") &&
            (before || !strstr(name, "pinned")))
            append_text(array_in(result, "regressions"), "%s rose from %s to %s", name,
                        wording_size(before).text, wording_size(after).text);
    }
    json_object_foreach(sites, name, row) {
        set_number(row, "bytes", number_of(row, "new") - number_of(row, "old"));
        if (number_of(row, "bytes"))
            json_array_append(array_in(result, "grown"), row);
    }
    sort_array(json_object_get(result, "grown"), by_bytes);
    json_decref(figures);
    json_decref(sites);
    return result;
}
