/* Names frames, places, sites and stacks. */
#include "reports/wording/captions.h"

#include "reports/support/fail.h"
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
    char *pair = format("%s -> %s", from, to);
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

static void write_label(FILE *out, const char *label)
{
    if (label)
        fprintf(out, " \"%s\"", label);
}

static void write_range(FILE *out, const struct call_site *site)
{
    if (site->range)
        fprintf(out, ", in %s", site->range);
}

char *caption_of_holder(const struct holder *holder)
{
    struct text_stream caption;
    FILE *out = text_stream_open(&caption);
    if (holder->grew_pool)
        fprintf(out, "grew the pool of %s", or_empty(holder->owner));
    else
        fputs(or_empty(holder->site.call), out);
    write_label(out, holder->label);
    write_range(out, &holder->site);
    return text_stream_close(&caption);
}

char *caption_of_traffic_site(const struct traffic_site *row)
{
    struct text_stream caption;
    FILE *out = text_stream_open(&caption);
    fprintf(out, "%s, %s", or_empty(row->site.call), space_name(row->traffic.from.space));
    write_label(out, row->traffic.from_label);
    fprintf(out, " -> %s", space_name(row->traffic.to.space));
    write_label(out, row->traffic.to_label);
    fprintf(out, ", %s", wording_count(row->traffic.copies, "time").text);
    write_range(out, &row->site);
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
    return format("in %s %s", are_several ? "processes" : "process", list);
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
