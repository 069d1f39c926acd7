/* The verdict, then the findings with their source lines, then the tables. */
#include "reports/formats/html/html.h"

#include "core/base/embed.h"
#include "reports/formats/html/html_tables.h"
#include "reports/formats/html/markup.h"
#include "reports/support/files.h"
#include "reports/symbols/cxx_names.h"
#include "reports/symbols/sources.h"
#include "reports/wording/captions.h"

#include <stdlib.h>
#include <string.h>

EMBED(page_style, DATA_FOLDER "/formats/html/page.css");

enum { MOST_FINDINGS = 500, CONTEXT_LINES = 2, LONGEST_LINE = 200 };

static void write_source(FILE *out, const struct frame *frame)
{
    long long wanted = frame->line.value;
    FILE *file = sources_open(frame);
    if (!file)
        return;
    char *text = NULL;
    size_t size = 0;
    markup(out, "<pre>");
    for (long long number = 1; number - CONTEXT_LINES <= wanted && getline(&text, &size, file) >= 0;
         number++) {
        text[strnlen(text, LONGEST_LINE)] = '\0';
        if (number + CONTEXT_LINES >= wanted)
            markup(out, number == wanted ? "<mark><b>@n</b>@s</mark>" : "<span><b>@n</b>@s</span>",
                   number, text);
    }
    markup(out, "</pre>");
    free(text);
    fclose(file);
}

static void write_stack(FILE *out, const char *title, const char *call, struct stack stack,
                        bool quotes)
{
    markup(out, "<h4>@s <span class=dim>@s</span></h4>", title, call);
    if (quotes)
        write_source(out, stack_top(stack));
    markup(out, "<ol>");
    FOR_EACH(frame, stack) {
        markup(out, "<li><code title='@s'>@f</code> <span class=dim title='@s'>@f</span>",
               frame->file.text, caption_of_position(frame), frame->function,
               caption_of_function(frame));
    }
    markup(out, "</ol>");
}

static void write_stacks(FILE *out, const struct finding *finding)
{
    bool quotes = !sources_are_misnamed(finding);
    if (!quotes)
        markup(out,
               "<p class=dim>No source is shown: the files here may not be those of the run.</p>");
    for (enum stack_role role = 0; role < ROLE_COUNT; role++) {
        const char *title = caption_of_role(finding, role);
        if (title && finding->stacks[role].is_present)
            write_stack(out, title, finding->calls[role], finding->stacks[role], quotes);
    }
    FOR_EACH(candidate, finding->candidates) {
        char *kernel = shorten_name(or_empty(candidate->kernel));
        write_stack(out, "or else", kernel, candidate->stack, quotes);
        free(kernel);
    }
}

static void write_finding(FILE *out, const struct finding *finding, bool is_open)
{
    const char *severity = severity_name(finding->severity);
    markup(out, "<details class='finding @s'@s><summary><b>@s @s</b> @s", severity,
           is_open ? " open" : "", severity, finding->kind_name, finding->message);
    if (finding_shows_count(finding))
        markup(out, " (@n times)", finding->count);
    markup(out, " <em>@f</em></summary>", caption_of_members(finding));
    FOR_EACH(sentence, finding->explanation) {
        markup(out, "<p>@s</p>", *sentence);
    }
    if (finding->range)
        markup(out, "<p>in range <code>@s</code></p>", finding->range);
    write_stacks(out, finding);
    if (finding->holders.count) {
        markup(out, "<h4>the memory was held by</h4>");
        html_holders(out, finding->holders);
    }
    markup(out, "</details>\n");
}

/* Notes come last, and are folded into one line. */
static void write_findings(FILE *out, struct findings findings)
{
    enum { MOST_OPEN = 5 };
    bool is_in_notes = false;
    markup(out, findings.count ? "<section><h2>Findings</h2>" : "<section>");
    for (size_t i = 0; i < findings.count && i < MOST_FINDINGS; i++) {
        if (!is_in_notes && findings.items[i].severity == SEVERITY_NOTE) {
            is_in_notes = true;
            markup(out, "<details class=notes><summary>Notes: @n</summary>",
                   (long long)(findings.count - i));
        }
        write_finding(out, &findings.items[i], i < MOST_OPEN && !is_in_notes);
    }
    markup(out, is_in_notes ? "</details>" : "");
    markup(out, findings.count > MOST_FINDINGS
                    ? "<p>The JSON report has further findings.</p></section>\n"
                    : "</section>\n");
}

static void write_verdict(FILE *out, const struct report *report)
{
    const struct process *process = &report->process;
    markup(out, report_has_passed(report) ? "<header class=passed><h1>Passed"
                                          : "<header class=failed><h1>Failed");
    FOR_EACH(reason, report->verdict->reasons) {
        markup(out, reason == report->verdict->reasons.items ? ": @s" : "; @s", *reason);
    }
    enum report_mode mode = report->mode == REPORT_WITHOUT_MODE ? REPORT_OF_WATCH : report->mode;
    markup(out, "</h1><p>@f</p><p class=dim>spacesan @s, @s mode", caption_of_summary(report),
           report->version, report_mode_name(mode));
    if (process->program)
        markup(out, "; <code>@s</code>, process @n@s", process->program, process->pid,
               process->running ? ", still running" : "");
    markup(out, "</p>");
    FOR_EACH(notice, report->notices) {
        markup(out, "<p>Notice: @s</p>", *notice);
    }
    FOR_EACH(row, report->suppressions) {
        markup(out, "<p class=dim>Suppressed by <code>@s:@s</code>: @n</p>", row->kind,
               row->pattern, row->count);
    }
    markup(out, "</header>\n");
}

void html_render(const struct report *report, const struct options *settings, FILE *out)
{
    (void)settings;
    fputs("<!DOCTYPE html>\n", out);
    fprintf(out, "<!-- " PID_MARK " %s -->\n", report->process.pid,
            report->process.running ? SNAPSHOT_MARK : "");
    fprintf(out,
            "<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\n"
            "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
            "'unsafe-inline'\">\n"
            "<title>spacesan report</title><style>\n%s</style><body>\n",
            page_style);
    write_verdict(out, report);
    write_findings(out, report->findings);
    html_job(out, report->job);
    html_memory(out, report);
    html_traffic(out, report);
    fputs("</body></html>\n", out);
}
