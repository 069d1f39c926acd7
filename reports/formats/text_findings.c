/* Lays stacks out in columns. */
#include "reports/formats/text_findings.h"

#include "reports/analysis/lines.h"
#include "reports/support/fail.h"
#include "reports/support/terminal.h"
#include "reports/symbols/cxx_names.h"
#include "reports/symbols/locations.h"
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

/* A row of a table of lines. */
struct row {
    long long bytes;
    struct frame location;
    char *caption; /* which print_rows frees */
};
DECLARE_LIST(rows, struct row);

static struct stack stack_of(struct row *row)
{
    const struct frame *frame = &row->location;
    return (struct stack){.items = &row->location, .count = frame->line.is_set || frame->offset};
}

static void print_rows(FILE *out, struct rows rows, size_t most)
{
    int width = 0;
    for (size_t i = 0; i < rows.count && i < most; i++)
        width = widen(width, stack_of(&rows.items[i]), 1);
    FOR_EACH(row, rows) {
        char *size = format("%10s", wording_size(row->bytes).text);
        if ((size_t)(row - rows.items) < most)
            print_stack(out, size, stack_of(row), row->caption, width, 1);
        free(size);
        free(row->caption);
    }
}

size_t text_holders(FILE *out, struct holders holders, size_t most)
{
    struct storage *storage = storage_new();
    struct memory_lines lines = lines_of_memory(storage, holders, (struct holders){0});
    struct rows rows = {0};
    FOR_EACH(line, lines) {
        APPEND(storage, rows,
               (struct row){.bytes = line->at_peak,
                            .location = *location_of_stack(line->parts.items->site.stack),
                            .caption = caption_of_holders(line->parts)});
    }
    print_rows(out, rows, most);
    storage_free(storage);
    return rows.count > most ? rows.count - most : 0;
}

static char *caption_of_traffic_line(const struct traffic_line *line)
{
    char *pair = caption_of_pair(&line->sum), *copiers = caption_of_copiers(line->parts);
    char *caption =
        format("%s, %s: %s", pair, wording_count(line->sum.copies, "time").text, copiers);
    free(copiers);
    free(pair);
    return caption;
}

size_t text_traffic_sites(FILE *out, struct traffic_sites sites, size_t most)
{
    struct storage *storage = storage_new();
    struct traffic_lines lines = lines_of_traffic(storage, sites);
    struct rows rows = {0};
    FOR_EACH(line, lines) {
        APPEND(storage, rows,
               (struct row){.bytes = line->sum.bytes,
                            .location = *location_of_stack(line->parts.items->site.stack),
                            .caption = caption_of_traffic_line(line)});
    }
    print_rows(out, rows, most);
    storage_free(storage);
    return rows.count > most ? rows.count - most : 0;
}

static void print_candidates(FILE *out, struct candidates candidates)
{
    FOR_EACH(candidate, candidates) {
        struct stack stack = stack_without_stub(candidate->stack, candidate->kernel);
        char *kernel = shorten_name(or_empty(candidate->kernel));
        print_stack(out, candidate == candidates.items ? "or else" : "", stack, kernel, 0, 2);
        free(kernel);
    }
}

/* Leaves out the Python frames of installed packages, which would crowd out the user's own. */
static struct stack without_packages(struct storage *storage, struct stack stack)
{
    struct stack kept = {0};
    bool has_own = frame_is_own(location_of_stack(stack));
    FOR_EACH(frame, stack) {
        if (!has_own || !kept.count || frame->language != FRAME_PYTHON || frame_is_own(frame))
            APPEND(storage, kept, *frame);
    }
    return kept;
}

static void print_stacks(FILE *out, const struct finding *finding)
{
    static const size_t most_by_severity[] = {MOST_FRAMES, MOST_FRAMES, 3, 2};
    struct storage *storage = storage_new();
    struct stack stacks[ROLE_COUNT];
    int width = 0;
    for (enum stack_role role = 0; role < ROLE_COUNT; role++) {
        const char *launched = role == ROLE_AT || role == ROLE_EARLIER ? finding->kernel : NULL;
        stacks[role] =
            without_packages(storage, stack_without_stub(finding->stacks[role], launched));
        if (caption_of_role(finding, role))
            width = widen(width, stacks[role], MOST_FRAMES);
    }
    for (enum stack_role role = 0; role < ROLE_COUNT; role++)
        if (caption_of_role(finding, role))
            print_stack(out, caption_of_role(finding, role), stacks[role],
                        or_empty(finding->calls[role]), width, most_by_severity[finding->severity]);
    storage_free(storage);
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

char *text_of_listed(const struct listed_finding *listed)
{
    struct text_stream text;
    text_finding(text_stream_open(&text), listed->change ? listed->change : "spacesan",
                 listed->finding);
    return text_stream_close(&text);
}
