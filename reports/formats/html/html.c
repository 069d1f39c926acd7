/* The verdict, then the findings with their source lines, then the tables. */
#include "reports/formats/html/html.h"

#include "core/base/embed.h"
#include "core/interface/kinds.h"
#include "reports/analysis/triage.h"
#include "reports/analysis/verdict.h"
#include "reports/formats/html/html_tables.h"
#include "reports/formats/html/markup.h"
#include "reports/support/files.h"
#include "reports/support/json.h"
#include "reports/symbols/cxx_names.h"
#include "reports/symbols/sources.h"
#include "reports/wording/captions.h"

#include <string.h>

EMBED(page_style, DATA_FOLDER "/formats/html/page.css");

enum { MOST_FINDINGS = 500, CONTEXT_LINES = 2, LONGEST_LINE = 200 };

static void write_source(FILE *out, const json_t *frame)
{
    json_int_t wanted = number_of(frame, "line");
    FILE *file = sources_open(frame);
    if (!file)
        return;
    char *text = NULL;
    size_t size = 0;
    markup(out, "<pre>");
    for (json_int_t number = 1;
         number - CONTEXT_LINES <= wanted && getline(&text, &size, file) >= 0; number++) {
        text[strnlen(text, LONGEST_LINE)] = '\0';
        if (number + CONTEXT_LINES >= wanted)
            markup(out, number == wanted ? "<mark><b>@n</b>@s</mark>" : "<span><b>@n</b>@s</span>",
                   number, text);
    }
    markup(out, "</pre>");
    free(text);
    fclose(file);
}

static void write_stack(FILE *out, const char *title, const char *call, const json_t *stack,
                        bool quotes)
{
    if (!stack)
        return;
    markup(out, "<h4>@s <span class=dim>@s</span></h4>", title, call);
    if (quotes)
        write_source(out, json_array_get(stack, 0));
    markup(out, "<ol>");
    FOR_EACH(frame, stack) {
        markup(out, "<li><code title='@s'>@f</code> <span class=dim title='@s'>@f</span>",
               text_of(frame, "file"), caption_of_position(frame), text_of(frame, "function"),
               caption_of_function(frame));
    }
    markup(out, "</ol>");
}

static void write_finding(FILE *out, const json_t *finding, bool is_open)
{
    markup(out, "<details class='finding @s'@s><summary><b>@s @s</b> @s",
           severity_name(finding_severity(finding)), is_open ? " open" : "",
           text_of(finding, "severity"), text_of(finding, "kind"), text_of(finding, "message"));
    if (number_of(finding, "count") > 1 && !finding_is_leftover(finding))
        markup(out, " (@n times)", number_of(finding, "count"));
    markup(out, " <em>@f</em></summary>", caption_of_members(finding));
    FOR_EACH(sentence, json_object_get(finding, "explanation")) {
        markup(out, "<p>@s</p>", string_of(sentence));
    }
    if (has(finding, "range"))
        markup(out, "<p>in range <code>@s</code></p>", text_of(finding, "range"));
    bool quotes = !sources_are_misnamed(json_object_get(finding, "stacks"));
    if (!quotes)
        markup(out,
               "<p class=dim>No source is shown: the files here may not be those of the run.</p>");
    for (int i = 0; i < STACK_ROLES; i++) {
        struct role role = caption_of_role(finding, i);
        write_stack(out, role.title, text_of(json_object_get(finding, "calls"), role.key),
                    json_object_get(json_object_get(finding, "stacks"), role.key), quotes);
    }
    FOR_EACH(candidate, json_object_get(finding, "candidates")) {
        char *kernel = shorten_name(text_of(candidate, "kernel"));
        write_stack(out, "or else", kernel, json_object_get(candidate, "stack"), quotes);
        free(kernel);
    }
    if (has(finding, "holders")) {
        markup(out, "<h4>the memory was held by</h4>");
        html_sites(out, json_object_get(finding, "holders"));
    }
    markup(out, "</details>\n");
}

/* Notes come last, and are folded into one line. */
static void write_findings(FILE *out, const json_t *findings)
{
    enum { MOST_OPEN = 5 };
    bool is_in_notes = false;
    markup(out, json_array_size(findings) ? "<section><h2>Findings</h2>" : "<section>");
    for (size_t i = 0; i < json_array_size(findings) && i < MOST_FINDINGS; i++) {
        const json_t *finding = json_array_get(findings, i);
        if (!is_in_notes && (is_in_notes = finding_severity(finding) == SEVERITY_NOTE))
            markup(out, "<details class=notes><summary>Notes: @n</summary>",
                   (json_int_t)(json_array_size(findings) - i));
        write_finding(out, finding, i < MOST_OPEN && !is_in_notes);
    }
    markup(out, is_in_notes ? "</details>" : "");
    markup(out, json_array_size(findings) > MOST_FINDINGS
                    ? "<p>The JSON report has further findings.</p></section>\n"
                    : "</section>\n");
}

static void write_verdict(FILE *out, const json_t *report)
{
    const json_t *process = json_object_get(report, "process");
    markup(out, verdict_passed(report) ? "<header class=passed><h1>Passed"
                                       : "<header class=failed><h1>Failed");
    FOR_EACH(reason, json_object_get(json_object_get(report, "verdict"), "reasons")) {
        markup(out, reason_index ? "; @s" : ": @s", string_of(reason));
    }
    markup(out, "</h1><p>@f</p><p class=dim>spacesan @s, @s mode", caption_of_summary(report),
           text_of(report, "version"), has(report, "mode") ? text_of(report, "mode") : "watch");
    if (has(process, "program"))
        markup(out, "; <code>@s</code>, process @n@s", text_of(process, "program"),
               number_of(process, "pid"), has(process, "running") ? ", still running" : "");
    markup(out, "</p>");
    FOR_EACH(notice, json_object_get(report, "notices")) {
        markup(out, "<p>Notice: @s</p>", string_of(notice));
    }
    FOR_EACH(row, json_object_get(report, "suppressions")) {
        markup(out, "<p class=dim>Suppressed by <code>@s:@s</code>: @n</p>", text_of(row, "kind"),
               text_of(row, "pattern"), number_of(row, "count"));
    }
    markup(out, "</header>\n");
}

void html_render(const json_t *report, FILE *out)
{
    const json_t *process = json_object_get(report, "process");
    fputs("<!DOCTYPE html>\n", out);
    fprintf(out, "<!-- " PID_MARK " %s -->\n", number_of(process, "pid"),
            has(process, "running") ? SNAPSHOT_MARK : "");
    fprintf(out,
            "<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\n"
            "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
            "'unsafe-inline'\">\n"
            "<title>spacesan report</title><style>\n%s</style><body>\n",
            page_style);
    write_verdict(out, report);
    write_findings(out, json_object_get(report, "findings"));
    html_job(out, json_object_get(report, "job"));
    html_memory(out, report);
    html_traffic(out, report);
    fputs("</body></html>\n", out);
}
