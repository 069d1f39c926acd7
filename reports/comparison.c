/* Knows a site by the names of its functions, since a rebuild moves lines and addresses. */
#include "reports/comparison.h"

#include "core/findings.h"
#include "core/options.h"
#include "reports/captions.h"
#include "reports/fail.h"
#include "reports/fields.h"
#include "reports/findings.h"
#include "reports/merging.h"
#include "reports/tables.h"
#include "reports/wording.h"

#include <ctype.h>

/* Without parameters and the marks of clones. Compilers put lines and hashes into the names they
 * make up. */
static void write_name(FILE *out, const char *name)
{
    bool is_made_up = strstr(name, "omp_off") || strstr(name, "omp_outlined");
    size_t length = 0;
    while (name[length] && (!length || !strchr("(.[", name[length])))
        length++;
    for (size_t i = 0; i < length; i++)
        if (name[i] != ' ' && !(is_made_up && isxdigit((unsigned char)name[i])))
            fputc(name[i], out);
    fputc(';', out);
}

/* A stripped program may have been renamed, so only the count of its frames is left. */
static char *identity_of(const json_t *row, const json_t *stack, const char *place)
{
    char *identity = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&identity, &size));
    fprintf(out, "%s;%s;%s;%s;", place, text_of(row, "kind"),
            has(row, "kind") ? text_of(row, "label") : "", text_of(row, "call"));
    write_name(out, text_of(row, "kernel"));
    FOR_EACH(frame, stack) {
        write_name(out, text_of(frame, "function"));
    }
    fclose(out);
    return identity;
}

/* Lists of findings, by identity. */
static json_t *index_findings(const json_t *report)
{
    json_t *index = json_object();
    FOR_EACH(finding, json_object_get(report, "findings")) {
        char *identity =
            identity_of(finding, json_object_get(json_object_get(finding, "stacks"), "at"),
                        text_of(finding, "severity"));
        if (finding_severity(finding) != SEVERITY_NOTE)
            json_array_append(array_in(index, identity), finding);
        free(identity);
    }
    return index;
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
    json_t *olds = index_findings(old), *news = index_findings(new), *alike = NULL;
    const char *identity = NULL;
    json_object_foreach(news, identity, alike) {
        compare_alike(result, json_object_get(olds, identity), alike, tolerance);
    }
    json_object_foreach(olds, identity, alike) {
        json_array_extend(array_in(result, "fixed"), alike);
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

static void add_figures(json_t *figures, json_t *sites, const json_t *report, const char *side)
{
    FOR_EACH(usage, json_object_get(report, "memory")) {
        char *place = caption_of_place(usage, "space", "device");
        add_to_side(figures, format("peak of %s", place), NULL, side, number_of(usage, "peak"));
        FOR_EACH(site, json_object_get(usage, "live_sites")) {
            add_to_side(sites, identity_of(site, json_object_get(site, "stack"), place), site, side,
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
    json_t *result = json_pack("{s[]s[]s[]s[]s[]s[]}", "regressions", "new", "worse", "fixed",
                               "figures", "grown");
    json_t *figures = json_object(), *sites = json_object(), *row = NULL;
    const char *name = NULL;
    compare_findings(result, old, new, tolerance);
    add_figures(figures, sites, old, "old");
    add_figures(figures, sites, new, "new");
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
    if (!json_is_true(json_object_get(new, "complete")))
        append_text(array_in(result, "regressions"), "the new report is incomplete");
    json_decref(figures);
    json_decref(sites);
    return result;
}
