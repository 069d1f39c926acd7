/* All wording and all sums are made here, so that the script has only to lay them out. */
#include "reports/formats/html/page_data.h"

#include "reports/analysis/lines.h"
#include "reports/formats/html/page_frames.h"
#include "reports/support/fail.h"
#include "reports/symbols/cxx_names.h"
#include "reports/wording/captions.h"
#include "reports/wording/coverage.h"
#include "reports/wording/remedies.h"

#include <string.h>

/* Makes an array of what `convert` gives for `each` item of a list. */
#define ARRAY_OF(each, list, convert)                   \
    ({                                                  \
        struct json_t *each##_array = json_build("[]"); \
        FOR_EACH(each, list) {                          \
            json_add(each##_array, convert);            \
        }                                               \
        each##_array;                                   \
    })

static struct json_t *of_texts(struct texts texts)
{
    return ARRAY_OF(text, texts, json_build("s", *text));
}

static struct json_t *of_numbers(struct numbers numbers)
{
    return ARRAY_OF(number, numbers, json_build("I", *number));
}

static struct json_t *of_optional(struct optional number)
{
    return number.is_set ? json_build("I", number.value) : NULL;
}

/* The patterns of json_build are easier to check with a line for each key. */
/* clang-format off */
static struct json_t *of_holder(struct page_frames *frames, const struct holder *holder, bool is_quoted)
{
    return json_build("{s:I, s:o, s:o}",
        "bytes", holder->bytes,
        "what", json_take_text(caption_of_holder(holder)),
        "stack", page_frames_stack(frames, holder->site.stack, is_quoted));
}

static struct json_t *of_holders(struct page_frames *frames, struct holders holders)
{
    return ARRAY_OF(holder, holders, of_holder(frames, holder, true));
}

static struct json_t *of_stacks(struct page_frames *frames, const struct finding *finding, bool is_quoted)
{
    struct json_t *stacks = json_build("[]");
    for (enum stack_role role = 0; role < ROLE_COUNT; role++) {
        const char *title = caption_of_role(finding, role);
        if (title && finding->stacks[role].is_present)
            json_add(stacks, json_build("{s:s, s:s, s:o}",
                "title", title,
                "what", or_empty(finding->calls[role]),
                "stack", page_frames_stack(frames, finding->stacks[role], is_quoted)));
    }
    FOR_EACH(candidate, finding->candidates) {
        json_add(stacks, json_build("{s:s, s:o, s:o}",
            "title", "or else",
            "what", json_take_text(shorten_name(or_empty(candidate->kernel))),
            "stack", page_frames_stack(frames, candidate->stack, is_quoted)));
    }
    return stacks;
}

static struct json_t *of_explanation(const struct finding *finding)
{
    struct json_t *sentences = json_build("[]");
    FOR_EACH(sentence, finding->explanation) {
        if (!begins_with(*sentence, REMEDY))
            json_add(sentences, json_build("s", *sentence));
    }
    if (finding->range)
        json_add(sentences, json_take_text(format("in range %s", finding->range)));
    return sentences;
}

static struct json_t *of_finding(struct page_frames *frames, const struct listed_finding *listed)
{
    const struct finding *finding = listed->finding;
    bool is_quoted = !listed->is_gone;
    return json_build("{s:s, s:s, s:s, s:s*, s:b, s:s, s:I, s:o, s:s*, s:I, s:o*, s:s*, s:s*, s:o, s:o}",
        "id", listed->fingerprint,
        "severity", severity_name(finding->severity),
        "kind", finding->kind_name,
        "change", listed->change,
        "isOpen", listed_finding_is_open(listed),
        "message", or_empty(finding->message),
        "times", finding_shows_count(finding) ? finding->count : 1,
        "explanation", of_explanation(finding),
        "remedy", listed->is_gone ? NULL : remedy_of(finding),
        "location", page_frames_location(frames, listed->location, is_quoted),
        "members", json_take_text(caption_of_members(finding)),
        "ranks", finding->ranks,
        "pids", finding->pids,
        "stacks", of_stacks(frames, finding, is_quoted),
        "holders", ARRAY_OF(holder, finding->holders, of_holder(frames, holder, is_quoted)));
}

static struct json_t *of_memory_line(struct page_frames *frames, const struct memory_line *line)
{
    struct holders parts = line->parts.count ? line->parts : line->parts_at_end;
    return json_build("{s:I, s:I, s:o, s:o}",
        "atPeak", line->at_peak,
        "atEnd", line->at_end,
        "what", json_take_text(caption_of_holders(parts)),
        "sites", of_holders(frames, parts));
}

static struct json_t *of_timeline(struct page_frames *frames, const struct usage *usage)
{
    const struct timeline *timeline = usage->timeline;
    if (!timeline || !timeline->bytes.count)
        return NULL;
    return json_build("{s:I, s:o, s:o, s:o}",
        "stepMilliseconds", timeline->step_milliseconds,
        "bytes", of_numbers(timeline->bytes),
        "pools", ARRAY_OF(pool, usage->pools, of_numbers(pool->timeline ? pool->timeline->bytes : (struct numbers){0})),
        "lines", ARRAY_OF(line, timeline->lines, json_build("{s:o, s:b, s:o}",
            "site", of_holder(frames, &line->holder, true),
            "isInPool", line->holder.pool != NULL,
            "held", of_numbers(line->held))));
}

static struct json_t *of_usage(struct storage *storage, struct page_frames *frames, const struct usage *usage)
{
    struct memory_lines lines = lines_of_memory(storage, usage->peak_holders, usage->live_sites);
    return json_build("{s:o, s:I, s:I, s:o, s:o, s:o*, s:o, s:o}",
        "place", json_take_text(caption_of_place(usage->place)),
        "peak", usage->peak,
        "atEnd", usage->at_exit,
        "owners", ARRAY_OF(share, usage->owners, json_build("{s:s, s:I}", "name", share->owner, "bytes", share->bytes)),
        "pools", ARRAY_OF(pool, usage->pools, json_take_text(caption_of_pool(pool))),
        "timeline", of_timeline(frames, usage),
        "peakSites", of_holders(frames, usage->peak_stacks.count ? usage->peak_stacks : usage->peak_holders),
        "lines", ARRAY_OF(line, lines, of_memory_line(frames, line)));
}

static struct json_t *of_traffic(const struct traffic *traffic)
{
    return json_build("{s:o, s:I, s:I, s:I, s:o}",
        "pair", json_take_text(traffic->manner == TRAFFIC_PREFETCH
            ? format("prefetch to %s", space_name(traffic->to.space)) : caption_of_pair(traffic)),
        "copies", traffic->copies,
        "bytes", traffic->bytes,
        "nanoseconds", traffic->nanoseconds,
        "sizes", of_numbers(traffic->sizes));
}

static struct json_t *of_traffic_line(struct page_frames *frames, const struct traffic_line *line)
{
    return json_build("{s:o, s:o, s:o}",
        "sum", of_traffic(&line->sum),
        "what", json_take_text(caption_of_copiers(line->parts)),
        "sites", ARRAY_OF(part, line->parts, json_build("{s:I, s:o, s:o}",
            "bytes", part->traffic.bytes,
            "what", json_take_text(caption_of_copiers((struct traffic_sites){.items = part, .count = 1})),
            "stack", page_frames_stack(frames, part->site.stack, true))));
}

static struct json_t *of_job(const struct job *job)
{
    if (!job || !job->processes)
        return NULL;
    return json_build("{s:I, s:s*, s:o, s:o}",
        "processes", job->processes,
        "missingRanks", job->missing_ranks,
        "spread", ARRAY_OF(row, job->spread, json_build("{s:s, s:I, s:I, s:I, s:s*}",
            "name", row->name,
            "minimum", row->minimum,
            "median", row->median,
            "maximum", row->maximum,
            "outlier", row->outlier)),
        "members", ARRAY_OF(member, job->members, json_build("{s:s, s:o*, s:o*, s:s*, s:o*, s:I, s:I}",
            "name", member->name,
            "rank", of_optional(member->rank),
            "pid", of_optional(member->pid),
            "host", member->host,
            "failure", json_take_text(caption_of_ending(member->status, member->signal)),
            "peak", member->device_peak,
            "copied", member->copied)));
}

static struct json_t *of_changes(struct page_frames *frames, const struct changes *changes)
{
    if (!changes)
        return NULL;
    return json_build("{s:o, s:o, s:o}",
        "regressions", of_texts(changes->regressions),
        "figures", ARRAY_OF(figure, changes->figures, json_build("{s:s, s:I, s:I}",
            "name", figure->name,
            "old", figure->old,
            "new", figure->new)),
        "grown", ARRAY_OF(grown, changes->grown, json_build("{s:o, s:I, s:I}",
            "site", of_holder(frames, &grown->holder, true),
            "old", grown->old,
            "new", grown->new)));
}

static struct json_t *of_run(const struct overview *overview)
{
    const struct report *report = overview->report;
    const struct process *process = &report->process;
    struct coverage coverage = coverage_of(overview->storage, report);
    return json_build("{s:s*, s:s*, s:s*, s:s*, s:o*, s:o*, s:o*, s:s*, s:s*, s:s*, s:o, s:o, s:o, s:o, s:I, s:I, s:I, s:I}",
        "command", process->command ? process->command : process->program,
        "test", process->test,
        "host", process->host,
        "directory", process->directory.text,
        "rank", of_optional(process->rank),
        "began", of_optional(process->began),
        "ended", of_optional(process->ended),
        "ending", overview->ending,
        "version", report->version,
        "mode", report_mode_name(report->mode),
        "checked", of_texts(coverage.checked),
        "unchecked", of_texts(coverage.unchecked),
        "hints", of_texts(coverage_hints(overview->storage, report)),
        "suppressions", ARRAY_OF(row, report->suppressions, json_build("{s:o, s:I}",
            "line", json_take_text(format("%s:%s", row->kind, row->pattern)),
            "count", row->count)),
        "leakedBytes", report->summary.leaked_bytes,
        "grownBytes", overview->grown_bytes,
        "wastedBytes", overview->wasted_bytes,
        "wastedNanoseconds", overview->wasted_nanoseconds);
}
/* clang-format on */

/* Copies, by GPU if the report has that, and then MPI's messages. */
static struct traffic_rows all_pairs(struct storage *storage, const struct report *report)
{
    bool has_devices = report->traffic[TRAFFIC_BY_DEVICE].count;
    struct traffic_rows pairs = {0};
    FOR_EACH(row, report->traffic[has_devices ? TRAFFIC_BY_DEVICE : TRAFFIC_BY_SPACE]) {
        APPEND(storage, pairs, *row);
    }
    FOR_EACH(row, report->traffic[TRAFFIC_OF_MESSAGES]) {
        APPEND(storage, pairs, *row);
    }
    return pairs;
}

void page_data_write(FILE *out, const struct overview *overview)
{
    const struct report *report = overview->report;
    struct storage *storage = overview->storage;
    struct page_frames *frames = page_frames_begin(overview);
    struct traffic_lines copies = lines_of_traffic(storage, report->traffic_sites);
    struct traffic_rows pairs = all_pairs(storage, report);
    struct json_t *data = json_build("{s:o}", "run", of_run(overview));
    json_put(data, "findings", ARRAY_OF(listed, overview->findings, of_finding(frames, listed)));
    json_put(data, "memory", ARRAY_OF(usage, report->memory, of_usage(storage, frames, usage)));
    json_put(data, "pairs", ARRAY_OF(pair, pairs, of_traffic(pair)));
    json_put(data, "copies", ARRAY_OF(line, copies, of_traffic_line(frames, line)));
    json_put(data, "job", of_job(report->job));
    json_put(data, "changes", of_changes(frames, overview->changes));
    page_frames_end(frames, data);
    json_print_for_html(out, data);
}
