/* Lays stacks out in columns. */
#include "reports/formats/text_findings.h"

#include "reports/support/fail.h"
#include "reports/support/terminal.h"
#include "reports/symbols/cxx_names.h"
#include "reports/wording/captions.h"
#include "reports/wording/wording.h"

#include <ctype.h>
#include <stdlib.h>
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

/* Widens a column for the names of the stack's first frames. */
static int widen(int width, struct stack stack, size_t frames)
{
    TRUNCATE(stack, frames);
    FOR_EACH(frame, stack) {
        char *name = caption_of_function(frame);
        int length = width_of(name);
        if (length > width && length <= WIDEST_NAME)
            width = length;
        free(name);
    }
    return width;
}

static void print_stack(FILE *out, const char *title, struct stack stack, const char *call,
                        int width, size_t most)
{
    if (!stack.count && *call)
        line(out, "  %-14s %s", title, call);
    for (size_t i = 0; i < stack.count && i < most; i++) {
        char *name = caption_of_function(&stack.items[i]);
        char *position = caption_of_position(&stack.items[i]);
        int bytes = width + (int)strlen(name) - width_of(name);
        line(out, "  %-14s %-*s    %s    %s", i ? "" : title, bytes, name, position, i ? "" : call);
        free(name);
        free(position);
    }
    if (stack.count > most && most == MOST_FRAMES)
        line(out, "  %-14s ... %zu more", "", stack.count - most);
}

/* Frees the caption. */
static void print_site(FILE *out, long long bytes, struct stack stack, char *caption, int width)
{
    char *size = format("%10s", wording_size(bytes).text);
    print_stack(out, size, stack, caption, width, 1);
    free(size);
    free(caption);
}

void text_holders(FILE *out, struct holders holders, size_t most)
{
    int width = 0;
    TRUNCATE(holders, most);
    FOR_EACH(holder, holders) {
        width = widen(width, holder->site.stack, 1);
    }
    FOR_EACH(holder, holders) {
        print_site(out, holder->bytes, holder->site.stack, caption_of_holder(holder), width);
    }
}

void text_traffic_sites(FILE *out, struct traffic_sites rows, size_t most)
{
    int width = 0;
    TRUNCATE(rows, most);
    FOR_EACH(row, rows) {
        width = widen(width, row->site.stack, 1);
    }
    FOR_EACH(row, rows) {
        print_site(out, row->traffic.bytes, row->site.stack, caption_of_traffic_site(row), width);
    }
}

static void print_candidates(FILE *out, struct candidates candidates)
{
    FOR_EACH(candidate, candidates) {
        char *kernel = shorten_name(or_empty(candidate->kernel));
        print_stack(out, candidate == candidates.items ? "or else" : "", candidate->stack, kernel,
                    0, 2);
        free(kernel);
    }
}

static void print_stacks(FILE *out, const struct finding *finding)
{
    static const size_t most_by_severity[] = {MOST_FRAMES, MOST_FRAMES, 3, 2};
    int width = 0;
    for (enum stack_role role = 0; role < ROLE_COUNT; role++)
        if (caption_of_role(finding, role))
            width = widen(width, finding->stacks[role], MOST_FRAMES);
    for (enum stack_role role = 0; role < ROLE_COUNT; role++)
        if (caption_of_role(finding, role))
            print_stack(out, caption_of_role(finding, role), finding->stacks[role],
                        or_empty(finding->calls[role]), width, most_by_severity[finding->severity]);
}

static void print_headline(FILE *out, const char *prefix, const struct finding *finding)
{
    static const enum colour colours[] = {RED, YELLOW, CYAN, PLAIN};
    char *severity = format("%s", severity_name(finding->severity));
    for (char *letter = severity; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    char *times = finding_shows_count(finding) ? format(" (%lld times)", finding->count) : NULL;
    coloured_line(out, colours[finding->severity], "%s %s %s: %s%s%s", prefix, severity,
                  finding->kind_name, or_empty(finding->message), or_empty(times),
                  finding->expected ? " (expected)" : "");
    free(times);
    free(severity);
}

void text_finding(FILE *out, const char *prefix, const struct finding *finding)
{
    print_headline(out, prefix, finding);
    char *members = caption_of_members(finding);
    if (members)
        line(out, "  %s", members);
    free(members);
    FOR_EACH(sentence, finding->explanation) {
        line(out, "  %s", *sentence);
    }
    if (finding->range)
        line(out, "  %-14s %s", "in range", finding->range);
    print_stacks(out, finding);
    print_candidates(out, finding->candidates);
    if (finding->holders.count) {
        line(out, "  the memory was held by");
        text_holders(out, finding->holders, MOST_FRAMES);
    }
    fputc('\n', out);
}
