/* Lays stacks out in columns. */
#include "reports/formats/text_findings.h"

#include "reports/analysis/triage.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/support/terminal.h"
#include "reports/symbols/cxx_names.h"
#include "reports/wording/captions.h"
#include "reports/wording/wording.h"

#include <ctype.h>
#include <string.h>

enum { MOST_FRAMES = 10, WIDEST_NAME = 48 };

/* In characters, where printf counts bytes. */
static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static int name_width(const json_t *frames, int width)
{
    FOR_EACH(frame, frames) {
        char *name = caption_of_function(frame);
        int length = width_of(name);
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
        char *name = caption_of_function(json_array_get(frames, i));
        char *position = caption_of_position(json_array_get(frames, i));
        int bytes = width + (int)strlen(name) - width_of(name);
        line(out, "  %-14s %-*s    %s    %s", i ? "" : title, bytes, name, position, i ? "" : call);
        free(name);
        free(position);
    }
    if (json_array_size(frames) > most && most == MOST_FRAMES)
        line(out, "  %-14s ... %zu more", "", json_array_size(frames) - most);
}

void text_sites(FILE *out, const json_t *sites, size_t most)
{
    int width = 0;
    FOR_EACH(site, sites) {
        json_t *innermost = json_pack("[O?]", json_array_get(json_object_get(site, "stack"), 0));
        width = site_index < most ? name_width(innermost, width) : width;
        json_decref(innermost);
    }
    for (size_t i = 0; i < json_array_size(sites) && i < most; i++) {
        const json_t *site = json_array_get(sites, i);
        char *what = caption_of_site(site),
             *size = format("%10s", wording_size(number_of(site, "bytes")).text);
        print_stack(out, size, json_object_get(site, "stack"), what, width, 1);
        free(size);
        free(what);
    }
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
    static const size_t most_by_severity[] = {MOST_FRAMES, MOST_FRAMES, 3, 2};
    const json_t *stacks = json_object_get(finding, "stacks");
    int width = 0;
    for (int i = 0; i < STACK_ROLES; i++)
        width = name_width(json_object_get(stacks, caption_of_role(finding, i).key), width);
    for (int i = 0; i < STACK_ROLES; i++) {
        struct role role = caption_of_role(finding, i);
        print_stack(out, role.title, json_object_get(stacks, role.key),
                    text_of(json_object_get(finding, "calls"), role.key), width,
                    most_by_severity[finding_severity(finding)]);
    }
}

void text_finding(FILE *out, const char *prefix, const json_t *finding)
{
    static const enum colour colours[] = {RED, YELLOW, CYAN, PLAIN};
    char *severity = format("%s", text_of(finding, "severity")),
         *members = caption_of_members(finding);
    for (char *letter = severity; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    json_int_t count = number_of(finding, "count");
    char *times =
        count > 1 && !finding_is_leftover(finding) ? format(" (%lld times)", count) : NULL;
    coloured_line(out, colours[finding_severity(finding)], "%s %s %s: %s%s%s", prefix, severity,
                  text_of(finding, "kind"), text_of(finding, "message"), times ? times : "",
                  has(finding, "expected") ? " (expected)" : "");
    if (members)
        line(out, "  %s", members);
    FOR_EACH(sentence, json_object_get(finding, "explanation")) {
        line(out, "  %s", string_of(sentence));
    }
    if (has(finding, "range"))
        line(out, "  %-14s %s", "in range", text_of(finding, "range"));
    print_stacks(out, finding);
    print_candidates(out, json_object_get(finding, "candidates"));
    if (json_array_size(json_object_get(finding, "holders"))) {
        line(out, "  the memory was held by");
        text_sites(out, json_object_get(finding, "holders"), MOST_FRAMES);
    }
    fputc('\n', out);
    free(times);
    free(members);
    free(severity);
}
