/* Classifies, identifies, adds and orders findings. */
#include "reports/model/findings.h"

void finding_change_reason(struct finding *finding, enum finding_reason reason)
{
    finding->reason = reason;
    finding->reason_name = finding_reason_name(reason);
    finding->kind = finding_reason_kind(reason);
    finding->kind_name = finding_kind_name(finding->kind);
}

enum finding_class finding_class_of(const struct finding *finding)
{
    if (finding->kind != FINDING_KIND_COUNT)
        return finding_kind_class(finding->kind);
    return finding->severity == SEVERITY_ADVICE ? CLASS_ADVICE : CLASS_DEFECT;
}

bool finding_is_leftover(const struct finding *finding)
{
    return finding_class_of(finding) == CLASS_LEFTOVER;
}

bool finding_shows_count(const struct finding *finding)
{
    return finding->count > 1 && !finding_is_leftover(finding) && finding->kind != FINDING_GROWTH;
}

bool finding_adds_up(const struct finding *finding)
{
    return finding_class_of(finding) != CLASS_DEFECT;
}

bool finding_is_past_limit(const struct finding *finding)
{
    return same_text(finding->reason_name, REASON_NAME_PAST_LIMIT);
}

bool finding_is_about_resource(const struct finding *finding)
{
    for (enum allocation_kind kind = 0; finding->subject && kind < ALLOCATION_KIND_COUNT; kind++)
        if (same_text(finding->subject->type, allocation_kind_name(kind)))
            return !allocation_kind_has(kind, TRAIT_MEMORY);
    return false;
}

const struct named_value *finding_detail(const struct finding *finding, const char *name)
{
    FOR_EACH(detail, finding->details) {
        if (same_text(detail->name, name))
            return detail;
    }
    return NULL;
}

long long finding_detail_number(const struct finding *finding, const char *name)
{
    const struct named_value *detail = finding_detail(finding, name);
    return detail ? detail->number : 0;
}

static struct place place_of_subject(const struct finding *finding)
{
    return finding->subject ? finding->subject->place : (struct place){SPACE_COUNT, NO_DEVICE};
}

void finding_add(struct finding *sum, const struct finding *part)
{
    sum->count = sum_of(sum->count, part->count);
    if (!finding_adds_up(part))
        return;
    sum->bytes = sum_of(sum->bytes, part->bytes);
    optional_add(&sum->nanoseconds, part->nanoseconds);
    if (sum->subject && sum->subject->place.device != place_of_subject(part).device)
        sum->subject->place.device = NO_DEVICE; /* a sum over several GPUs names none */
}

char *finding_key(const struct finding *finding, bool by_device)
{
    struct text_stream key;
    FILE *out = text_stream_open(&key);
    fprintf(out, "%s;%s;%d;%d;%d;%s;%s;%s;", finding->kind_name, or_empty(finding->reason_name),
            finding->severity, finding->expected, finding->may_be, or_empty(finding->label),
            or_empty(finding->kernel), finding->subject ? finding->subject->type : "");
    struct place place = place_of_subject(finding);
    if (finding_adds_up(finding))
        fprintf(out, "%d;%d;", place.space, by_device ? place.device : NO_DEVICE);
    for (enum stack_role role = 0; role < ROLE_COUNT; role++) {
        fputc(finding->stacks[role].is_present ? '+' : '-', out);
        stack_write_key(out, finding->stacks[role]);
    }
    return text_stream_close(&key);
}

/* Defects keep the order in which they happened, since the first often explains the rest. */
int findings_worst_first(const void *first, const void *second)
{
    const struct finding *a = first, *b = second;
    if (a->severity != b->severity)
        return a->severity < b->severity ? -1 : 1;
    if (finding_is_leftover(a) != finding_is_leftover(b))
        return finding_is_leftover(a) ? 1 : -1;
    bool a_grows = a->kind == FINDING_GROWTH, b_grows = b->kind == FINDING_GROWTH;
    if (a_grows != b_grows) /* it ends a job, where other advice only slows one */
        return a_grows ? -1 : 1;
    return finding_is_leftover(a) || a_grows
               ? descending(a->bytes, b->bytes)
               : descending(a->nanoseconds.value, b->nanoseconds.value);
}
