/* Joins findings that differ in nothing but their variable, and takes their labels apart again. */
#include "reports/analysis/pragmas.h"

#include "reports/support/fail.h"
#include "reports/support/index.h"
#include "reports/wording/wording.h"

#include <stdlib.h>
#include <string.h>

#define SEPARATOR ", "

bool finding_names_variables(const struct finding *finding)
{
    return finding->label && finding->subject &&
           same_text(finding->subject->type, allocation_kind_name(BLOCK_VARIABLE));
}

struct findings pragmas_split_finding(struct storage *storage, const struct finding *finding)
{
    struct findings parts = {0};
    struct finding part = *finding;
    const char *start = finding->label;
    int depth = 0; /* a section's bounds may have commas of their own */
    for (const char *at = finding_names_variables(finding) ? start : ""; *at; at++) {
        depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
        if (depth || !begins_with(at, SEPARATOR))
            continue;
        part.label = storage_format(storage, "%.*s", (int)(at - start), start);
        APPEND(storage, parts, part);
        start = at + strlen(SEPARATOR);
    }
    part.label = start;
    APPEND(storage, parts, part);
    return parts;
}

static char *key_of(const struct finding *finding, size_t position)
{
    struct finding plain = *finding;
    plain.label = NULL;
    if (!finding_names_variables(finding) || finding->kind == FINDING_GROWTH)
        return format("%zu", position);
    for (enum stack_role role = ROLE_AT + 1; role < ROLE_COUNT; role++)
        plain.stacks[role] = (struct stack){0};
    struct text_stream key;
    char *rest = finding_key(&plain, true);
    fprintf(text_stream_open(&key), "%s;%s", or_empty(finding->ranks), rest);
    free(rest);
    return text_stream_close(&key);
}

static bool lists(struct storage *storage, const struct finding *finding, const char *label)
{
    struct findings parts = pragmas_split_finding(storage, finding);
    FOR_EACH(part, parts) {
        if (same_text(part->label, label))
            return true;
    }
    return false;
}

/* A defect's message has the figures of one variable, so further variables only add a sentence. */
static void join(struct storage *storage, struct finding *joined, const struct finding *other)
{
    bool is_new = !lists(storage, joined, other->label);
    if (is_new)
        joined->label = storage_format(storage, "%s" SEPARATOR "%s", joined->label, other->label);
    if (finding_adds_up(joined)) {
        finding_add(joined, other);
        wording_apply(storage, joined);
    } else if (is_new) {
        texts_add(storage, &joined->explanation, "the same holds for \"%s\"", other->label);
    }
}

void pragmas_join_findings(struct report *report)
{
    struct findings joined = {.is_present = true};
    struct index index = {0};
    RESERVE(report->storage, joined, report->findings.count);
    FOR_EACH(finding, report->findings) {
        size_t at = index_enter(&index, key_of(finding, joined.count));
        if (at >= joined.count)
            APPEND(report->storage, joined, *finding);
        else
            join(report->storage, &joined.items[at], finding);
    }
    index_clear(&index);
    SORT(joined, findings_worst_first);
    report->findings = joined;
}
