/* Names frames, places, sites and stacks. */
#include "reports/wording/captions.h"

#include "reports/support/fail.h"
#include "reports/support/number_sets.h"
#include "reports/symbols/cxx_names.h"
#include "reports/wording/wording.h"

#include <stdlib.h>
#include <string.h>

char *caption_of_function(const struct frame *frame)
{
    return shorten_name(frame->function ? frame->function : "??");
}

char *caption_of_position(const struct frame *frame)
{
    if (frame->line.is_set)
        return format("%s:%lld%s%s", basename(or_empty(frame->file.text)), frame->line.value,
                      frame->via ? " via " : "", or_empty(frame->via));
    return format("%s%s%s", or_empty(frame->module), frame->module ? "+" : "",
                  or_empty(frame->offset));
}

char *caption_of_place(struct place place)
{
    return place.device == NO_DEVICE ? format("%s", space_name(place.space))
                                     : format("%s %d", space_name(place.space), place.device);
}

char *caption_of_pair(const struct traffic *traffic)
{
    char *from = caption_of_place(traffic->from), *to = caption_of_place(traffic->to);
    char *pair = format("%s -> %s", traffic->manner == TRAFFIC_RECEIVED ? "MPI" : from,
                        traffic->manner == TRAFFIC_SENT ? "MPI" : to);
    free(to);
    free(from);
    return pair;
}

char *caption_of_pool(const struct pool_usage *pool)
{
    long long cached = pool->reserved > pool->at_exit ? pool->reserved - pool->at_exit : 0;
    return format("the pool of %s had up to %s in use, of %s; at the end %s in use and %s cached",
                  pool->name, wording_size(pool->peak).text, wording_size(pool->peak_reserved).text,
                  wording_size(pool->at_exit).text, wording_size(cached).text);
}

/* Up to this many different texts are named, of each field. */
enum { MOST_NAMED = 4 };

/* The different texts of one field among the parts of a line. */
struct distinct {
    const char *named[MOST_NAMED];
    size_t count;
    bool has_more;
};

static void distinct_add(struct distinct *distinct, const char *text)
{
    for (size_t i = 0; i < distinct->count; i++)
        if (same_text(distinct->named[i], text))
            return;
    if (*or_empty(text) && distinct->count < MOST_NAMED)
        distinct->named[distinct->count++] = text;
    else if (*or_empty(text))
        distinct->has_more = true;
}

static void write_distinct(FILE *out, const char *before, const char *quote,
                           struct distinct distinct)
{
    for (size_t i = 0; i < distinct.count; i++)
        fprintf(out, "%s%s%s%s", i ? ", " : before, quote, distinct.named[i], quote);
    if (distinct.has_more)
        fputs(" and more", out);
}

char *caption_of_holders(struct holders parts)
{
    struct distinct calls = {0}, labels = {0}, ranges = {0};
    FOR_EACH(holder, parts) {
        distinct_add(&calls, holder->site.call);
        distinct_add(&labels, holder->label);
        distinct_add(&ranges, holder->site.range);
    }
    struct text_stream caption;
    FILE *out = text_stream_open(&caption);
    if (parts.count && parts.items->grew_pool)
        fprintf(out, "grew the pool of %s", or_empty(parts.items->owner));
    else
        write_distinct(out, "", "", calls);
    write_distinct(out, " ", "\"", labels);
    write_distinct(out, ", in ", "", ranges);
    return text_stream_close(&caption);
}

char *caption_of_holder(const struct holder *holder)
{
    struct holder only = *holder;
    return caption_of_holders((struct holders){.items = &only, .count = 1});
}

char *caption_of_copiers(struct traffic_sites parts)
{
    struct distinct calls = {0}, labels = {0}, ranges = {0};
    FOR_EACH(part, parts) {
        distinct_add(&calls, part->site.call);
        distinct_add(&labels, part->traffic.from_label);
        distinct_add(&labels, part->traffic.to_label);
        distinct_add(&ranges, part->site.range);
    }
    struct text_stream caption;
    FILE *out = text_stream_open(&caption);
    write_distinct(out, "", "", calls);
    write_distinct(out, " ", "\"", labels);
    write_distinct(out, ", in ", "", ranges);
    return text_stream_close(&caption);
}

static char *caption_of_processes(const struct finding *finding)
{
    struct storage *storage = storage_new();
    struct number_set pids = {0};
    number_set_add_text(storage, &pids, finding->pids);
    long long more = number_set_count(pids) - (long long)finding->processes.count;
    storage_free(storage);
    struct text_stream caption;
    FILE *out = text_stream_open(&caption);
    FOR_EACH(name, finding->processes) {
        fprintf(out, "%s`%s`", name == finding->processes.items ? "in " : ", ", *name);
    }
    if (more > 0)
        fprintf(out, " and %lld more", more);
    return text_stream_close(&caption);
}

char *caption_of_members(const struct finding *finding)
{
    const char *list = or_empty(finding->ranks ? finding->ranks : finding->pids);
    bool are_several = strpbrk(list, ",-");
    if (!*list)
        return NULL;
    if (finding->ranks)
        return format("on %s %s", are_several ? "ranks" : "rank", list);
    if (finding->processes.count)
        return caption_of_processes(finding);
    return format("in %s %s", are_several ? "processes" : "process", list);
}

char *caption_of_ending(struct optional status, struct optional signal)
{
    if (signal.value)
        return format("died of signal %lld (%s)", signal.value, strsignal((int)signal.value));
    return status.is_set ? format("exited with status %lld", status.value) : NULL;
}

char *caption_of_summary(const struct report *report)
{
    const struct summary *summary = &report->summary;
    return format("%s, %s, %lld advice; %s leaked in %s; %s seen%s",
                  wording_count(summary->counts[SEVERITY_ERROR], "error").text,
                  wording_count(summary->counts[SEVERITY_WARNING], "warning").text,
                  summary->counts[SEVERITY_ADVICE],
                  wording_count(summary->leaked_bytes, "byte").text,
                  wording_count(summary->leaked_blocks, "block").text,
                  wording_count(report->totals.launches, "launch").text,
                  report->complete ? "" : "; INCOMPLETE");
}

static bool is_at_launch(const struct finding *finding)
{
    const char *call = or_empty(finding->calls[ROLE_AT]);
    return finding->kernel &&
           (strstr(call, "Launch") || strstr(call, "::parallel_") || same_text(call, "target"));
}

const char *caption_of_role(const struct finding *finding, enum stack_role role)
{
#define TITLE(role, key, title) title,
    static const char *const titles[] = {STACK_ROLES(TITLE)};
    bool is_at_allocation = finding_is_leftover(finding) ||
                            finding->kind == FINDING_UNUSED_ALLOCATION ||
                            finding->kind == FINDING_GROWTH;
    const struct named_value *did =
        role < ROLE_AT ? finding_detail(finding, role == ROLE_INSIDE ? "did" : "other_did") : NULL;
    if (did)
        return same_text(did->text, "read")    ? "read at"
               : same_text(did->text, "wrote") ? "written at"
                                               : "updated at";
    if (role == ROLE_EARLIER && finding_detail(finding, "neighbour_size"))
        return "neighbour from";
    if (role == ROLE_AT && is_at_allocation)
        return NULL;
    if (role == ROLE_AT && finding_detail(finding, "access"))
        return "accessed at";
    if (role == ROLE_AT && is_at_launch(finding))
        return "launched at";
    if (role == ROLE_FREED && finding->reason == REASON_LEAK_FAILED_FREE)
        return "failed at";
    return titles[role];
}
