/* Findings are results, and kinds are rules. Notices and the verdict are the invocation's. */
#include "reports/formats/sarif.h"

#include "reports/support/fail.h"
#include "reports/support/files.h"
#include "reports/support/json_building.h"
#include "reports/symbols/locations.h"
#include "reports/wording/captions.h"
#include "reports/wording/remedies.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ROOT "SRCROOT"

/* Stacks are most of a log, and services limit its size. */
enum { MOST_WITH_STACKS = 200 };

static const char *const levels[] = {"error", "warning", "note"}; /* by severity */

/* Frees the text. SARIF would read {0} as a placeholder, and [a](b) as a link. */
static struct json_t *message_of(char *text)
{
    struct text_stream plain;
    FILE *out = text_stream_open(&plain);
    for (const char *at = text; *at; at++) {
        fputc(*at, out);
        if (*at == '{' || *at == '}')
            fputc(*at, out);
        if (at[0] == ']' && at[1] == '(')
            fputc(' ', out);
    }
    free(text);
    return json_build("{s:o}", "text", json_take_text(text_stream_close(&plain)));
}

static struct json_t *uri_of(const char *path, const char *suffix)
{
    struct text_stream uri;
    FILE *out = text_stream_open(&uri);
    fputs(*path == '/' ? "file://" : "", out);
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        fprintf(out, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    fputs(suffix, out);
    return json_take_text(text_stream_close(&uri));
}

static struct json_t *physical_location_of(const struct overview *overview,
                                           const struct frame *frame)
{
    const char *file = overview_file(overview, frame).bytes;
    if (!file)
        return NULL;
    struct json_t *region = NULL;
    if (frame->line.value) {
        region = json_build("{s:I}", "startLine", frame->line.value);
        if (frame->column.value)
            json_put(region, "startColumn", json_build("I", frame->column.value));
    }
    return json_build("{s:{s:o, s:s*}, s:o*}", "artifactLocation", "uri", uri_of(file, ""),
                      "uriBaseId", *file == '/' ? NULL : ROOT, "region", region);
}

static struct json_t *location_of(const struct overview *overview, const struct frame *frame)
{
    struct json_t *location =
        json_build("{s:o*}", "physicalLocation", physical_location_of(overview, frame));
    if (frame->function)
        json_put(
            location, "logicalLocations",
            json_build("[{s:s, s:s}]", "fullyQualifiedName", frame->function, "kind", "function"));
    return location;
}

/* GitHub refuses a whole log if one result names no file, so the program is the last resort. */
static struct json_t *main_location_of(const struct overview *overview,
                                       const struct listed_finding *listed)
{
    const char *program = overview->report->process.program;
    struct frame frame = {.path =
                              path_of(overview->storage, *or_empty(program) ? program : "program")};
    return location_of(overview,
                       overview_file(overview, listed->location).bytes ? listed->location : &frame);
}

static void add_stacks(const struct overview *overview, const struct listed_finding *listed,
                       struct json_t *result)
{
    const struct finding *finding = listed->finding;
    struct json_t *stacks = json_build("[]"), *related = json_build("[]");
    for (enum stack_role role = 0; role < ROLE_COUNT; role++) {
        const char *title = caption_of_role(finding, role);
        if (!title || !finding->stacks[role].count)
            continue;
        struct json_t *frames = json_build("[]");
        FOR_EACH(frame, finding->stacks[role]) {
            json_add(frames, json_build("{s:o}", "location", location_of(overview, frame)));
        }
        json_add(stacks, json_build("{s:{s:s}, s:o}", "message", "text", title, "frames", frames));
        struct json_t *location = location_of(overview, location_of_stack(finding->stacks[role]));
        json_put(location, "id", json_build("i", role + 1));
        json_put(location, "message", json_build("{s:s}", "text", title));
        json_add(related, location);
    }
    json_put(result, "stacks", stacks);
    json_put(result, "relatedLocations", related);
}

static char *text_of(const struct finding *finding)
{
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    char *members = caption_of_members(finding);
    fputs(finding->message ? finding->message : finding->kind_name, out);
    if (members)
        fprintf(out, "\n%s", members);
    FOR_EACH(sentence, finding->explanation) {
        fprintf(out, "\n%s", *sentence);
    }
    free(members);
    return text_stream_close(&text);
}

static struct json_t *result_of(const struct overview *overview,
                                const struct listed_finding *listed, size_t rule)
{
    const struct finding *finding = listed->finding;
    const char *state = !listed->change                    ? NULL
                        : same_text(listed->change, "new") ? "new"
                                                           : "updated";
    /* clang-format off */
    struct json_t *result = json_build("{s:s, s:I, s:s, s:o, s:[o], s:{s:s}, s:s*, s:I, s:{s:I, s:s*}}",
        "ruleId", finding->kind_name,
        "ruleIndex", (long long)rule,
        "level", levels[finding->severity],
        "message", message_of(text_of(finding)),
        "locations", main_location_of(overview, listed),
        "partialFingerprints", "spacesan/v1", listed->fingerprint,
        "baselineState", state,
        "occurrenceCount", finding->count ? finding->count : 1,
        "properties", "bytes", finding->bytes, "ranks", finding->ranks);
    /* clang-format on */
    if (listed - overview->findings.items < MOST_WITH_STACKS)
        add_stacks(overview, listed, result);
    return result;
}

/* A rule stands for all findings of a kind, so it says nothing of this one. */
static struct json_t *rule_of(const struct finding *finding)
{
    const char *remedy = remedy_of_kind(finding->kind);
    return json_build("{s:s, s:o, s:o}", "id", finding->kind_name, "shortDescription",
                      message_of(format("spacesan: %s", finding->kind_name)), "help",
                      message_of(format("%s", remedy ? remedy : "see the message of each result")));
}

static void add_notifications(struct json_t *notifications, const char *level, struct texts texts)
{
    FOR_EACH(text, texts) {
        json_add(notifications, json_build("{s:s, s:o}", "level", level, "message",
                                           message_of(format("%s", *text))));
    }
}

static struct json_t *invocation_of(const struct overview *overview)
{
    const struct report *report = overview->report;
    struct json_t *notifications = json_build("[]");
    add_notifications(notifications, "error", overview->reasons);
    add_notifications(notifications, "warning", report->notices);
    return json_build("{s:b, s:s*, s:o}", "executionSuccessful",
                      report->complete && !report->process.running, "commandLine",
                      report->process.command, "toolExecutionNotifications", notifications);
}

static struct json_t *run_of(const struct overview *overview)
{
    struct json_t *rules = json_build("[]"), *results = json_build("[]");
    struct index kinds = {0};
    size_t rule_count = 0;
    FOR_EACH(listed, overview->findings) {
        if (!listed_finding_is_open(listed))
            continue;
        size_t rule = index_enter(&kinds, format("%s", listed->finding->kind_name));
        if (rule == rule_count) {
            json_add(rules, rule_of(listed->finding));
            rule_count++;
        }
        json_add(results, result_of(overview, listed, rule));
    }
    index_clear(&kinds);
    const char *root = overview->source_root;
    /* clang-format off */
    return json_build("{s:{s:{s:s, s:s, s:o}}, s:[o], s:{s:{s:o}}, s:o}",
        "tool", "driver", "name", "spacesan", "version", VERSION, "rules", rules,
        "invocations", invocation_of(overview),
        "originalUriBaseIds", ROOT, "uri", uri_of(root, same_text(root, "/") ? "" : "/"),
        "results", results);
    /* clang-format on */
}

/* The properties come early, since they hold the marks that reports/support/files.h looks for. */
void sarif_render(struct showing showing, FILE *out)
{
    struct overview overview = overview_of(showing);
    const struct process *process = &showing.report->process;
    /* clang-format off */
    json_print(out, json_build("{s:s, s:s, s:{s:I, s:b, s:s}, s:[o]}",
        "$schema", "https://json.schemastore.org/sarif-2.1.0.json",
        "version", "2.1.0",
        "properties", "pid", process->pid, "running", process->running, "verdict", overview.headline,
        "runs", run_of(&overview)));
    /* clang-format on */
    overview_free(&overview);
}
