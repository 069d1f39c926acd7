/* Lays a report out for a terminal or a log. */
#include "reports/text.h"

#include "reports/fail.h"
#include "reports/fields.h"
#include "reports/findings.h"
#include "reports/names.h"
#include "reports/wording.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

enum { MOST_FRAMES = 10, MOST_FINDINGS = 40, MOST_NOTES = 8, MOST_SITES = 3, WIDEST_NAME = 48 };

/* Names come from the program, and must not steer the terminal or forge a line. */
__attribute__((format(printf, 2, 3))) static void line(FILE *out, const char *pattern, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, pattern);
    int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    must(length < 0 ? NULL : text);
    while (length > 0 && text[length - 1] == ' ')
        text[--length] = '\0';
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool two_byte_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        at += two_byte_control;
        if (*at < ' ' || *at == 0x7f || two_byte_control)
            fprintf(out, "\\x%02x", *at);
        else
            fputc(*at, out);
    }
    fputc('\n', out);
    free(text);
}

static char *frame_name(const json_t *frame)
{
    return shorten_name(has(frame, "function") ? text_of(frame, "function") : "??");
}

static char *frame_position(const json_t *frame)
{
    if (has(frame, "line"))
        return format("%s:%lld", basename(text_of(frame, "file")), number_of(frame, "line"));
    return format("%s%s%s", text_of(frame, "module"), has(frame, "module") ? "+" : "",
                  text_of(frame, "offset"));
}

static int name_width(const json_t *frames, int width)
{
    FOR_EACH(frame, frames) {
        char *name = frame_name(frame);
        int length = (int)strlen(name);
        if (frame_index < MOST_FRAMES && length > width && length <= WIDEST_NAME)
            width = length;
        free(name);
    }
    return width;
}

static void print_stack(FILE *out, const char *title, const json_t *frames, const char *call,
                        int width, size_t most)
{
    if (json_array_size(frames) == 0 && *call)
        line(out, "  %-14s %s", title, call);
    for (size_t i = 0; i < json_array_size(frames) && i < most; i++) {
        char *name = frame_name(json_array_get(frames, i));
        char *position = frame_position(json_array_get(frames, i));
        line(out, "  %-14s %-*s    %s    %s", i ? "" : title, width, name, position, i ? "" : call);
        free(name);
        free(position);
    }
    if (json_array_size(frames) > most && most == MOST_FRAMES)
        line(out, "  %-14s ... %zu more", "", json_array_size(frames) - most);
}

/* One line for each site: how much, and the innermost frame. */
static void print_sites(FILE *out, const json_t *sites, size_t most)
{
    int width = 0;
    FOR_EACH(site, sites) {
        json_t *innermost = json_pack("[O?]", json_array_get(json_object_get(site, "stack"), 0));
        width = site_index < most ? name_width(innermost, width) : width;
        json_decref(innermost);
    }
    for (size_t i = 0; i < json_array_size(sites) && i < most; i++) {
        const json_t *site = json_array_get(sites, i);
        char *what =
            has(site, "copies")
                ? format("%s, %s -> %s, %s", text_of(site, "call"), text_of(site, "from"),
                         text_of(site, "to"), wording_count(number_of(site, "copies"), "time").text)
                : format("%s", text_of(site, "call"));
        char *size = format("%10s", wording_size(number_of(site, "bytes")).text);
        print_stack(out, size, json_object_get(site, "stack"), what, width, 1);
        free(size);
        free(what);
    }
}

static const char *title_of_call(const json_t *finding)
{
    const char *call = text_of(json_object_get(finding, "calls"), "at");
    if (has(json_object_get(finding, "details"), "access"))
        return "accessed at";
    return has(finding, "kernel") && (strstr(call, "Launch") || strcmp(call, "target") == 0)
               ? "launched at"
               : "called at";
}

static void print_candidates(FILE *out, const json_t *candidates)
{
    FOR_EACH(candidate, candidates) {
        char *kernel = shorten_name(text_of(candidate, "kernel"));
        const json_t *stack = json_object_get(candidate, "stack");
        print_stack(out, candidate_index ? "" : "or else", stack, kernel, 0, 2);
        free(kernel);
    }
}

static void print_stacks(FILE *out, const json_t *finding)
{
    const json_t *stacks = json_object_get(finding, "stacks");
    bool at_end = finding_is_leftover(finding);
    const struct {
        const char *role, *title;
    } roles[] = {
        {at_end ? "" : "at", title_of_call(finding)},
        {"earlier", "earlier at"},
        {"freed", field_is(finding, "reason", "failed-free") ? "failed at" : "freed at"},
        {"allocated", "allocated at"},
    };
    int width = 0;
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
        width = name_width(json_object_get(stacks, roles[i].role), width);
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
        print_stack(out, roles[i].title, json_object_get(stacks, roles[i].role),
                    text_of(json_object_get(finding, "calls"), roles[i].role), width,
                    field_is(finding, "severity", "note") ? 2 : MOST_FRAMES);
}

static void print_finding(FILE *out, const char *prefix, const json_t *finding)
{
    char *severity = format("%s", text_of(finding, "severity"));
    for (char *letter = severity; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    json_int_t count = number_of(finding, "count");
    char *times =
        count > 1 && !finding_is_leftover(finding) ? format(" (%lld times)", count) : NULL;
    line(out, "%s %s %s: %s%s", prefix, severity, text_of(finding, "kind"),
         text_of(finding, "message"), times ? times : "");
    FOR_EACH(sentence, json_object_get(finding, "explanation")) {
        line(out, "  %s", json_is_string(sentence) ? json_string_value(sentence) : "");
    }
    print_stacks(out, finding);
    print_candidates(out, json_object_get(finding, "candidates"));
    if (json_array_size(json_object_get(finding, "holders"))) {
        line(out, "  the memory was held by");
        print_sites(out, json_object_get(finding, "holders"), MOST_FRAMES);
    }
    fputc('\n', out);
    free(times);
    free(severity);
}

/* A framework has dozens of sites, none of which the user can act on: one line for each. */
static void print_owners(FILE *out, const char *prefix, const json_t *findings)
{
    json_t *owners = json_object(), *sum = NULL;
    FOR_EACH(finding, findings) {
        if (!has(finding, "owner"))
            continue;
        if (!has(owners, text_of(finding, "owner")))
            json_object_set_new(owners, text_of(finding, "owner"), json_object());
        sum = json_object_get(owners, text_of(finding, "owner"));
        add_number(sum, "bytes", finding);
        add_number(sum, "count", finding);
    }
    const char *owner = NULL;
    json_object_foreach(owners, owner, sum) {
        line(out, "%s NOTE held-at-exit: %s keeps %s in %lld blocks and resources", prefix, owner,
             wording_size(number_of(sum, "bytes")).text, number_of(sum, "count"));
    }
    if (json_object_size(owners))
        fputc('\n', out);
    json_decref(owners);
}

/* What a program held when an error ended it would only bury that error. */
static bool follows_from_end(const json_t *finding, const json_t *findings)
{
    return finding_is_leftover(finding) &&
           field_is(json_array_get(findings, 0), "severity", "error") &&
           (field_is(finding, "reason", "fault") || field_is(finding, "reason", "killed"));
}

static void print_findings(FILE *out, const char *prefix, const json_t *findings)
{
    size_t shown[2] = {0}, left_out = 0;
    FOR_EACH(finding, findings) {
        bool is_note = field_is(finding, "severity", "note");
        if (has(finding, "owner") || follows_from_end(finding, findings))
            continue;
        if (shown[is_note]++ < (is_note ? MOST_NOTES : MOST_FINDINGS))
            print_finding(out, prefix, finding);
        else
            left_out++;
    }
    if (left_out)
        line(out, "%s %zu lesser findings are left out here; json=PATH writes them all", prefix,
             left_out);
    print_owners(out, prefix, findings);
}

static char *place_name(const json_t *row, const char *space_key, const char *device_key)
{
    return has(row, device_key)
               ? format("%s %lld", text_of(row, space_key), number_of(row, device_key))
               : format("%s", text_of(row, space_key));
}

static void print_memory(FILE *out, const json_t *memory)
{
    if (json_array_size(memory))
        line(out, "%-24s %10s %10s", "Memory", "peak", "at exit");
    const json_t *fullest = NULL;
    FOR_EACH(usage, memory) {
        char *place = place_name(usage, "space", "device");
        line(out, "%-24s %10s %10s", place, wording_size(number_of(usage, "peak")).text,
             wording_size(number_of(usage, "at_exit")).text);
        free(place);
        if (number_of(usage, "peak") > number_of(fullest, "peak"))
            fullest = usage;
    }
    if (fullest) {
        char *place = place_name(fullest, "space", "device");
        line(out, "The peak of %s was held by", place);
        print_sites(out, json_object_get(fullest, "peak_holders"), MOST_SITES);
        free(place);
    }
    if (json_array_size(memory))
        fputc('\n', out);
}

static void print_traffic(FILE *out, const json_t *report)
{
    const json_t *traffic = json_object_get(report, "traffic_by_device");
    if (!json_array_size(traffic))
        return;
    line(out, "%-24s %10s %10s", "Copies", "count", "bytes");
    FOR_EACH(row, traffic) {
        char *from = place_name(row, "from", "from_device"),
             *to = place_name(row, "to", "to_device");
        char *pair = format("%s -> %s", from, to);
        line(out, "%-24s %10lld %10s", pair, number_of(row, "copies"),
             wording_size(number_of(row, "bytes")).text);
        free(pair);
        free(to);
        free(from);
    }
    line(out, "Most was copied by");
    print_sites(out, json_object_get(report, "traffic_sites"), MOST_SITES);
    fputc('\n', out);
}

static void print_summary(FILE *out, const char *prefix, const json_t *report)
{
    const json_t *summary = json_object_get(report, "summary");
    int signal = (int)number_of(json_object_get(report, "process"), "signal");
    FOR_EACH(notice, json_object_get(report, "notices")) {
        line(out, "%s NOTICE %s", prefix, json_is_string(notice) ? json_string_value(notice) : "");
    }
    const json_t *strict = json_object_get(report, "strict");
    json_int_t guarded = number_of(strict, "guarded"), zoned = number_of(strict, "zoned");
    json_int_t blocks = guarded + zoned + number_of(strict, "plain");
    if (blocks > 0)
        line(out, "%s Of %s, %.0f%% had guard pages and %.0f%% more had red zones", prefix,
             wording_count(blocks, "block").text, 100.0 * (double)guarded / (double)blocks,
             100.0 * (double)zoned / (double)blocks);
    if (signal)
        line(out, "%s The process is ending by signal %d (%s)", prefix, signal, strsignal(signal));
    line(out, "%s SUMMARY %s, %s, %lld advice; %s leaked in %s; %s seen%s", prefix,
         wording_count(number_of(summary, "errors"), "error").text,
         wording_count(number_of(summary, "warnings"), "warning").text,
         number_of(summary, "advice"),
         wording_count(number_of(summary, "leaked_bytes"), "byte").text,
         wording_count(number_of(summary, "leaked_blocks"), "block").text,
         wording_count(number_of(json_object_get(report, "totals"), "launches"), "launch").text,
         json_is_true(json_object_get(report, "complete")) ? "" : "; INCOMPLETE");
}

void text_render(const json_t *report, FILE *out)
{
    char *prefix =
        format("==spacesan %lld==", number_of(json_object_get(report, "process"), "pid"));
    print_findings(out, prefix, json_object_get(report, "findings"));
    print_memory(out, json_object_get(report, "memory"));
    print_traffic(out, report);
    print_summary(out, prefix, report);
    free(prefix);
}
