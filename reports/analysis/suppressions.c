/* Reads, matches and generates suppressions. */
#include "reports/analysis/suppressions.h"

#include "core/base/pattern.h"
#include "reports/analysis/pragmas.h"
#include "reports/support/fail.h"
#include "reports/symbols/rules.h"
#include "reports/symbols/site_names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A pattern that begins so is the whole name of one site. */
#define SITE_MARK "site="

static struct rules read_rules(struct report *report, const char *path)
{
    char *text = NULL;
    size_t size = 0;
    struct rules rules = {0};
    FILE *file = fopen(path, "r");
    ssize_t length = file ? getdelim(&text, &size, '\0', file) : -1;
    if (!file || ferror(file))
        texts_add(report->storage, &report->notices, "cannot read the suppressions in %s: %s", path,
                  strerror(errno));
    else if (length > 0 && !text[length - 1])
        texts_add(report->storage, &report->notices,
                  "%s is not UTF-8 text, so nothing is suppressed", path);
    else if (length > 0)
        rules = rules_parse(report->storage, text);
    if (file)
        fclose(file);
    free(text);
    return rules;
}

static bool is_valid(const struct rule *rule, const char *path, struct report *report)
{
    bool has_kind =
        same_text(rule->kind, "*") || finding_kind_named(rule->kind) != FINDING_KIND_COUNT;
    if (!rule->pattern)
        texts_add(report->storage, &report->notices,
                  "%s:%d: expected kind:pattern; the line is skipped", path, rule->line);
    else if (!has_kind)
        texts_add(report->storage, &report->notices,
                  "%s:%d: there is no kind of finding '%s'; the line is skipped", path, rule->line,
                  rule->kind);
    return rule->pattern && has_kind;
}

static bool matches_stack(const char *pattern, struct stack stack)
{
    FOR_EACH(frame, stack) {
        if (pattern_matches_frame(pattern, frame))
            return true;
    }
    return false;
}

/* An unproved leak counts as a leak, so that one file serves under every malloc. */
static const char *kind_for(const struct finding *finding)
{
    return finding->may_be == FINDING_KIND_COUNT ? finding->kind_name
                                                 : finding_kind_name(finding->may_be);
}

static bool matches(const struct rule *rule, const struct finding *finding, const char *site_name)
{
    const char *pattern = rule->pattern;
    if (!same_text(rule->kind, "*") && !same_text(rule->kind, finding->kind_name) &&
        !same_text(rule->kind, kind_for(finding)))
        return false;
    if (begins_with(pattern, SITE_MARK))
        return same_text(site_name, pattern + strlen(SITE_MARK));
    for (enum stack_role role = 0; role < ROLE_COUNT; role++)
        if (matches_stack(pattern, finding->stacks[role]) ||
            (finding->calls[role] && pattern_matches(pattern, finding->calls[role])))
            return true;
    return pattern_matches(pattern, or_empty(finding->label)) ||
           pattern_matches(pattern, or_empty(finding->kernel)) ||
           matches_stack(pattern, finding->folded);
}

static const struct rule *first_match_of_part(struct rules rules, const struct finding *finding)
{
    char *site_name = site_name_of_finding(finding, BY_OFFSETS);
    const struct rule *found = NULL;
    for (size_t i = 0; i < rules.count && !found; i++)
        found = matches(&rules.items[i], finding, site_name) ? &rules.items[i] : NULL;
    free(site_name);
    return found;
}

/* NULL if there is none. A finding of several variables needs a rule for each. */
static const struct rule *first_match(struct storage *storage, struct rules rules,
                                      const struct finding *finding)
{
    const struct rule *rule = NULL;
    struct findings parts = pragmas_split_finding(storage, finding);
    FOR_EACH(part, parts) {
        rule = first_match_of_part(rules, part);
        if (!rule)
            break;
    }
    return rule;
}

void suppressions_apply(struct report *report, const char *path)
{
    if (!*path)
        return;
    struct index index = {0};
    struct suppressions stored = report->suppressions;
    report->suppressions = (struct suppressions){.is_present = true};
    FOR_EACH(row, stored) {
        report_add_suppression(report, &index, *row);
    }
    struct rules lines = read_rules(report, path), rules = {0};
    FOR_EACH(rule, lines) {
        if (!is_valid(rule, path, report))
            continue;
        APPEND(report->storage, rules, *rule);
        report_add_suppression(report, &index, (struct suppression){rule->kind, rule->pattern});
    }
    struct findings rest = {0};
    FOR_EACH(finding, report->findings) {
        const struct rule *rule = first_match(report->storage, rules, finding);
        if (rule)
            report_add_suppression(report, &index,
                                   (struct suppression){.kind = rule->kind,
                                                        .pattern = rule->pattern,
                                                        .count = finding->count,
                                                        .bytes = finding->bytes});
        else
            APPEND(report->storage, rest, *finding);
    }
    report->findings = rest;
    index_clear(&index);
}

bool suppressions_may_hide(const struct report *report, const struct finding *finding)
{
    struct rules rules = {0};
    FOR_EACH(row, report->suppressions) {
        if (row->count)
            APPEND(report->storage, rules,
                   (struct rule){.kind = row->kind, .pattern = row->pattern});
    }
    return first_match(report->storage, rules, finding);
}

static bool could_fail(const struct finding *finding, const struct options *settings)
{
    return finding->may_be != FINDING_KIND_COUNT || finding->severity <= SEVERITY_WARNING ||
           finding->severity <= settings->fail_on;
}

void suppressions_generate(const struct report *report, const struct options *settings, FILE *out)
{
    struct index written = {0};
    fputs("# Generated by spacesan. Each line is kind:pattern.\n", out);
    FOR_EACH(finding, report->findings) {
        if (!could_fail(finding, settings))
            continue;
        struct findings parts = pragmas_split_finding(report->storage, finding);
        FOR_EACH(part, parts) {
            char *site = site_name_of_finding(part, BY_OFFSETS);
            if (index_add(&written, format("%s:%s", kind_for(finding), site)))
                fprintf(out, "%s:" SITE_MARK "%s\n", kind_for(finding), site);
            free(site);
        }
    }
    index_clear(&written);
}
