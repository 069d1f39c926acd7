/* Writes the verdict, the worst findings and their stacks, short enough for a review comment. */
#include "reports/formats/markdown.h"

#include "reports/formats/text_findings.h"
#include "reports/support/files.h"
#include "reports/wording/captions.h"
#include "reports/wording/coverage.h"
#include "reports/wording/remedies.h"
#include "reports/wording/wording.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 30, MOST_IN_FULL = 10 };

/* Whether the character could begin markup, or make a link of what is around it. */
static bool is_special(const char *text, const char *at)
{
    return strchr("\\`*_[]<>|&~#!@$\"", *at) || strncmp(at, "://", 3) == 0 ||
           (*at == '.' && at - text >= 3 && strncasecmp(at - 3, "www", 3) == 0);
}

/* Writes the markup, and then the text as text. That may be NULL. */
static void write_text(FILE *out, const char *markup, const char *text)
{
    fputs(markup, out);
    for (const char *at = or_empty(text); *at; at++) {
        if (is_special(text, at))
            fputc('\\', out);
        fputc((unsigned char)*at < ' ' ? ' ' : *at, out);
    }
}

static void write_items(FILE *out, const char *markup, struct texts texts)
{
    for (size_t i = 0; i < texts.count && i < MOST_ROWS; i++)
        write_text(out, markup, texts.items[i]);
    if (texts.count > MOST_ROWS)
        fprintf(out, "\n- and %zu more", texts.count - MOST_ROWS);
}

static void write_head(FILE *out, const struct overview *overview)
{
    const struct report *report = overview->report;
    write_text(out, "## spacesan: ", overview->headline);
    write_text(out, "\n\n", overview->summary);
    fputc('\n', out);
    if (report->process.command)
        write_text(out, "\n- **Command:** ", report->process.command);
    if (overview->ending)
        write_text(out, "\n- **The program** ", overview->ending);
    if (overview->wasted_bytes || overview->wasted_nanoseconds)
        fprintf(out, "\n- **Waste:** about %s, and %s copied in vain",
                wording_time(overview->wasted_nanoseconds).text,
                wording_size(overview->wasted_bytes).text);
    if (overview->grown_bytes)
        fprintf(out, "\n- **Growth:** %s", wording_size(overview->grown_bytes).text);
    if (overview->changes)
        write_items(out, "\n- **Regression:** ", overview->reasons);
    write_items(out, "\n- **Notice:** ", report->notices);
    write_items(out, "\n- **Not checked:** ", coverage_of(overview->storage, report).unchecked);
    fputs("\n\n", out);
}

static void write_row(FILE *out, const struct overview *overview,
                      const struct listed_finding *listed)
{
    const struct finding *finding = listed->finding;
    char *members = caption_of_members(finding);
    write_text(out, "| ", listed->change);
    write_text(out, listed->change ? " " : "", severity_name(finding->severity));
    write_text(out, " | ", finding->kind_name);
    write_text(out, " | ", overview_position(overview, listed->location));
    write_text(out, members ? ", " : "", members);
    write_text(out, " | ", finding->message);
    write_text(out, " | ", listed->is_gone ? NULL : remedy_of(finding));
    fputs(" |\n", out);
    free(members);
}

static void write_table(FILE *out, const struct overview *overview)
{
    size_t rows = 0;
    FOR_EACH(listed, overview->findings) {
        if (listed->finding->severity == SEVERITY_NOTE)
            continue;
        if (!rows)
            fputs("| severity | kind | where | what | remedy |\n|---|---|---|---|---|\n", out);
        if (rows++ < MOST_ROWS)
            write_row(out, overview, listed);
    }
    if (rows > MOST_ROWS)
        fprintf(out, "\n%zu more are left out here.\n", rows - MOST_ROWS);
    fputs(rows ? "\n" : "", out);
}

/* Nothing within an indented block can end it, as a line of backticks would end a fence. */
static void write_indented(FILE *out, const struct listed_finding *listed)
{
    char *text = text_of_listed(listed);
    for (char *rest = text; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        fprintf(out, "%s%s\n", *line ? "    " : "", line);
    }
    free(text);
}

static void write_stacks(FILE *out, const struct overview *overview)
{
    size_t count = 0;
    FOR_EACH(listed, overview->findings) {
        if (!listed_finding_is_open(listed) || count == MOST_IN_FULL)
            continue;
        if (!count++)
            fputs("<details><summary>Stacks</summary>\n\n", out);
        write_indented(out, listed);
    }
    fputs(count ? "</details>\n\n" : "", out);
}

static void write_figures(FILE *out, const struct report *report)
{
    if (!report->memory.count && !report_copied_bytes(report))
        return;
    fputs("| figure | bytes |\n|---|--:|\n", out);
    FOR_EACH(usage, report->memory) {
        char *place = caption_of_place(usage->place);
        fprintf(out, "| peak of %s | %s |\n", place, wording_size(usage->peak).text);
        free(place);
    }
    fprintf(out, "| all copies | %s |\n", wording_size(report_copied_bytes(report)).text);
}

static void write_changed_figures(FILE *out, struct changed_figures figures)
{
    fputs(figures.count ? "| changed | old | new |\n|---|--:|--:|\n" : "", out);
    FOR_EACH(figure, figures) {
        write_text(out, "| ", figure->name);
        fprintf(out, " | %s | %s |\n", wording_size(figure->old).text,
                wording_size(figure->new).text);
    }
}

void markdown_render(struct showing showing, FILE *out)
{
    struct overview overview = overview_of(showing);
    files_write_marks(out, showing.report->process.pid, showing.report->process.running);
    write_head(out, &overview);
    write_table(out, &overview);
    write_stacks(out, &overview);
    if (showing.changes)
        write_changed_figures(out, showing.changes->figures);
    else
        write_figures(out, showing.report);
    overview_free(&overview);
}
