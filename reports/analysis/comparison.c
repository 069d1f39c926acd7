/*
 * A rebuild moves lines and addresses, so a site is known by the names of its functions. Findings
 * of the same severity, kind and name form a group, with those of the old report on one side and
 * those of the new on the other. Within a group, findings of equal size are each other's, those of
 * the same line first, and the rest pair off in order. What is left on the new side is new, and
 * what is left on the old side is fixed, provided that the new run would have seen it.
 */
#include "reports/analysis/comparison.h"

#include "reports/analysis/pragmas.h"
#include "reports/analysis/suppressions.h"
#include "reports/analysis/verdict.h"
#include "reports/model/report_types.h"
#include "reports/support/fail.h"
#include "reports/symbols/site_names.h"
#include "reports/wording/captions.h"
#include "reports/wording/coverage.h"
#include "reports/wording/wording.h"

#include <stdlib.h>

enum report_side { OLD, NEW, SIDES };

DECLARE_LIST(finding_pointers, struct finding *);

struct group {
    struct finding_pointers sides[SIDES];
};

struct figure_row {
    struct changed_figure figure;
    bool is_judged;    /* whether a rise is a regression */
    bool may_be_novel; /* a rise from zero is no regression */
};

struct comparing {
    struct storage *storage;
    const struct report *reports[SIDES];
    enum precision precision;
    double tolerance;
    struct index group_index, figure_index, site_index;
    DECLARE_LIST(groups, struct group) groups;
    struct numbers order[SIDES]; /* the groups that each report has, in its own order */
    DECLARE_LIST(figure_rows, struct figure_row) figures;
    struct grown_sites sites;
    struct changes changes;
};

static char *key_of(const struct finding *finding, enum precision precision)
{
    struct finding named = *finding;
    if (finding_names_variables(finding)) /* so that fixing one variable adds no finding */
        named.label = NULL;
    char *site = site_name_of_finding(&named, precision);
    char *key = format("%d;%s;%s", finding->severity, finding->kind_name, site);
    free(site);
    return key;
}

/* Returns the group's own copy. */
static struct finding *add_to_group(struct comparing *state, enum report_side side,
                                    const struct finding *finding)
{
    struct finding *copy = storage_copy(state->storage, finding, sizeof *finding);
    type_relocate(state->storage, &finding_type, copy);
    size_t at = index_enter(&state->group_index, key_of(finding, state->precision));
    if (at == state->groups.count)
        APPEND(state->storage, state->groups, (struct group){0});
    struct finding_pointers *alike = &state->groups.items[at].sides[side];
    if (!alike->count)
        APPEND(state->storage, state->order[side], (long long)at);
    APPEND(state->storage, *alike, copy);
    return copy;
}

/* Findings of one line are added up, whichever thread or GPU had them. */
static void group_findings(struct comparing *state, enum report_side side)
{
    struct index line_index = {0};
    struct finding_pointers by_line = {0};
    FOR_EACH(finding, state->reports[side]->findings) {
        if (finding->severity == SEVERITY_NOTE)
            continue;
        size_t at = index_enter(&line_index, key_of(finding, BY_LINES));
        if (at >= by_line.count) {
            APPEND(state->storage, by_line, add_to_group(state, side, finding));
        } else if (finding_adds_up(finding)) {
            finding_add(by_line.items[at], finding);
            wording_apply(state->storage, by_line.items[at]);
        } else if (!same_text(by_line.items[at]->reason_name, finding->reason_name)) {
            by_line.items[at] = add_to_group(state, side, finding);
        }
    }
    index_clear(&line_index);
}

static bool has_check(const struct report *report, const char *name)
{
    return !report->checks.is_present || texts_contain(report->checks, name);
}

/* What the new run failed to check. Its findings and budgets are judged apart. */
struct shortfall {
    bool of_run, of_checks, of_leaks;
};

static struct shortfall find_shortfall(struct comparing *state, const struct options *settings)
{
    struct shortfall shortfall = {.of_leaks = !coverage_includes_leaks(state->reports[NEW])};
    struct texts *regressions = &state->changes.regressions;
    *regressions = verdict_reasons(state->reports[NEW], state->reports[OLD], settings);
    FOR_EACH(reason, *regressions) {
        shortfall.of_run |= !verdict_reason_is_budget(*reason);
    }
    FOR_EACH(check, state->reports[OLD]->checks) {
        if (has_check(state->reports[NEW], *check))
            continue;
        shortfall.of_checks = true;
        if (!shortfall.of_run)
            texts_add(state->storage, regressions, "the new run checked less: %s was off", *check);
    }
    return shortfall;
}

/* Whether the new run would have had the finding, had it still been there. */
static bool was_looked_for(const struct finding *finding, const struct report *new,
                           struct shortfall shortfall)
{
    if (shortfall.of_run || suppressions_may_hide(new, finding))
        return false;
    if (shortfall.of_leaks && finding_is_leftover(finding))
        return false;
    if (finding->kind == FINDING_DUPLICATE_COPY || finding->kind == FINDING_ROUND_TRIP)
        return has_check(new, "content_hashes");
    return !shortfall.of_checks || finding_class_of(finding) != CLASS_DEFECT;
}

static bool has_risen(long long old, long long new, double tolerance)
{
    double highest = (1 + tolerance / 100) * (double)old;
    return (double)new > highest;
}

static bool have_same_size(const struct finding *old, const struct finding *new)
{
    return old->bytes == new->bytes;
}

static bool have_same_size_and_line(const struct finding *old, const struct finding *new)
{
    return have_same_size(old, new) && stack_top(old->stacks[ROLE_AT])->line.value ==
                                           stack_top(new->stacks[ROLE_AT])->line.value;
}

static void remove_pairs(struct finding_pointers *olds, struct finding_pointers *news,
                         bool (*match)(const struct finding *old, const struct finding *new))
{
    for (size_t n = news->count; n-- > 0;) {
        for (size_t o = 0; o < olds->count; o++) {
            if (match(olds->items[o], news->items[n])) {
                REMOVE(*olds, o);
                REMOVE(*news, n);
                break;
            }
        }
    }
}

/* Leaves on the old side what has no partner. */
static void pair_off(struct comparing *state, struct group *group)
{
    struct finding_pointers *olds = &group->sides[OLD], *news = &group->sides[NEW];
    remove_pairs(olds, news, have_same_size_and_line);
    remove_pairs(olds, news, have_same_size);
    for (size_t i = 0; i < news->count; i++) {
        const struct finding *new = news->items[i];
        if (!olds->count) {
            APPEND(state->storage, state->changes.new, *new);
            continue;
        }
        if (finding_adds_up(new) && has_risen(olds->items[0]->bytes, new->bytes, state->tolerance))
            APPEND(state->storage, state->changes.worse, *new);
        REMOVE(*olds, 0);
    }
}

static void add_regressions(struct comparing *state, const char *change, struct findings findings,
                            const struct options *settings)
{
    FOR_EACH(finding, findings) {
        if (finding->severity <= settings->fail_on)
            texts_add(state->storage, &state->changes.regressions, "%s %s: %s", change,
                      finding->kind_name, or_empty(finding->message));
    }
}

static void compare_findings(struct comparing *state, const struct options *settings)
{
    struct shortfall shortfall = find_shortfall(state, settings);
    group_findings(state, OLD);
    group_findings(state, NEW);
    FOR_EACH(at, state->order[NEW]) {
        pair_off(state, &state->groups.items[*at]);
    }
    FOR_EACH(at, state->order[OLD]) {
        FOR_EACH(gone, state->groups.items[*at].sides[OLD]) {
            if (was_looked_for(*gone, state->reports[NEW], shortfall))
                APPEND(state->storage, state->changes.fixed, **gone);
            else
                APPEND(state->storage, state->changes.unchecked, **gone);
        }
    }
    add_regressions(state, "new", state->changes.new, settings);
    add_regressions(state, "worse", state->changes.worse, settings);
}

/* The row says how to judge a figure that is not known yet. Takes the name over. */
static void add_figure(struct comparing *state, enum report_side side, char *name,
                       struct figure_row row, long long amount)
{
    row.figure.name = storage_text(state->storage, name);
    size_t at = index_enter(&state->figure_index, name);
    if (at == state->figures.count)
        APPEND(state->storage, state->figures, row);
    struct changed_figure *figure = &state->figures.items[at].figure;
    long long *sum = side == OLD ? &figure->old : &figure->new;
    *sum = sum_of(*sum, amount);
}

static void add_live_site(struct comparing *state, enum report_side side, const char *place,
                          const struct holder *holder)
{
    char *name = site_name_of_call(&holder->site, state->precision);
    size_t at = index_enter(&state->site_index, format("%s;%s", place, name));
    free(name);
    if (at == state->sites.count)
        APPEND(state->storage, state->sites, (struct grown_site){.holder = *holder});
    long long *sum = side == OLD ? &state->sites.items[at].old : &state->sites.items[at].new;
    *sum = sum_of(*sum, holder->bytes);
}

/*
 * Pinning a buffer must not count as a regression. So pinned memory may rise from zero, and copies
 * are judged in total, not for each pair of spaces.
 */
static void add_figures(struct comparing *state, enum report_side side)
{
    const struct report *report = state->reports[side];
    FOR_EACH(usage, report->memory) {
        char *place = caption_of_place(usage->place);
        struct figure_row row = {.is_judged = true,
                                 .may_be_novel = usage->place.space == SPACE_PINNED};
        add_figure(state, side, format("peak of %s", place), row, usage->peak);
        FOR_EACH(holder, usage->live_sites) {
            add_live_site(state, side, place, holder);
        }
        free(place);
    }
    FOR_EACH(row, report->traffic[TRAFFIC_BY_SPACE]) {
        add_figure(state, side, caption_of_pair(row), (struct figure_row){0}, row->bytes);
    }
    add_figure(state, side, format("all copies"), (struct figure_row){.is_judged = true},
               report_copied_bytes(report));
}

static int by_growth(const void *first, const void *second)
{
    const struct grown_site *a = first, *b = second;
    return holders_by_bytes(&a->holder, &b->holder);
}

static void compare_figures(struct comparing *state)
{
    struct changes *changes = &state->changes;
    add_figures(state, OLD);
    add_figures(state, NEW);
    FOR_EACH(row, state->figures) {
        struct changed_figure figure = row->figure;
        if (figure.old != figure.new)
            APPEND(state->storage, changes->figures, figure);
        if (row->is_judged && (figure.old || !row->may_be_novel) &&
            has_risen(figure.old, figure.new, state->tolerance))
            texts_add(state->storage, &changes->regressions, "%s rose from %s to %s", figure.name,
                      wording_size(figure.old).text, wording_size(figure.new).text);
    }
    FOR_EACH(site, state->sites) {
        site->holder.bytes = site->new - site->old;
        if (site->holder.bytes > 0)
            APPEND(state->storage, changes->grown, *site);
    }
    SORT(changes->grown, by_growth);
}

struct changes compare(const struct report *old, const struct report *new, double tolerance,
                       const struct options *settings)
{
    /* Only reports that list their checks also give the scopes of their frames. */
    bool have_scopes = old->checks.is_present && new->checks.is_present;
    struct comparing state = {.storage = new->storage,
                              .reports = {old, new},
                              .precision = have_scopes ? BY_SCOPES : BY_FUNCTIONS,
                              .tolerance = tolerance};
    compare_findings(&state, settings);
    compare_figures(&state);
    index_clear(&state.group_index);
    index_clear(&state.figure_index);
    index_clear(&state.site_index);
    return state.changes;
}
