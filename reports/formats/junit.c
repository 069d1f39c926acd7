/* A finding that fails the verdict is a failure, and a milder one is skipped. Notes get no case. */
#include "reports/formats/junit.h"

#include "reports/formats/text_findings.h"
#include "reports/support/files.h"
#include "reports/support/markup.h"

#include <stdlib.h>

static void write_lines(FILE *out, struct texts texts)
{
    FOR_EACH(text, texts) {
        markup(out, "%s\n", *text);
    }
}

/* The verdict is a case of its own, since a lost process or a budget fails it with no finding. */
static void write_verdict(FILE *out, const struct overview *overview)
{
    fputs("  <testcase classname=\"spacesan\" name=\"verdict\">\n", out);
    if (overview->standing == STANDING_FAILED) {
        markup(out, "   <failure type=\"verdict\" message=\"%s\">", overview->headline);
        write_lines(out, overview->reasons);
        write_lines(out, overview->report->notices);
        fputs("</failure>\n", out);
    }
    markup(out, "   <system-out>%s\n%s\n", overview->headline, overview->summary);
    write_lines(out, overview->report->notices);
    fputs("</system-out>\n  </testcase>\n", out);
}

/* The name has no line, so that a service can follow the case from one run to the next. */
static void write_case(FILE *out, const struct overview *overview,
                       const struct listed_finding *listed)
{
    const struct finding *finding = listed->finding;
    const struct frame *location = listed->location;
    markup(out, "  <testcase classname=\"spacesan.%s\" name=\"%s%s%s\"", finding->kind_name,
           listed->fingerprint, location->function ? " in " : "", location->function);
    if (location->line.value) {
        markup(out, " file=\"%s\"", overview_file(overview, location).text);
        fprintf(out, " line=\"%lld\"", location->line.value);
    }
    char *text = text_of_listed(listed);
    if (listed->fails)
        markup(out, ">\n   <failure type=\"%s\" message=\"%s\">%s</failure>\n", finding->kind_name,
               finding->message, text);
    else
        markup(out, ">\n   <skipped message=\"%s\"/>\n   <system-out>%s</system-out>\n",
               finding->message, text);
    fputs("  </testcase>\n", out);
    free(text);
}

static void write_counts(FILE *out, const struct overview *overview)
{
    size_t failures = 0, skipped = 0;
    FOR_EACH(listed, overview->findings) {
        failures += listed->fails;
        skipped += listed_finding_is_open(listed) && !listed->fails;
    }
    fprintf(out, "name=\"spacesan\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\"",
            failures + skipped + 1, failures + (overview->standing == STANDING_FAILED), skipped);
}

void junit_render(struct showing showing, FILE *out)
{
    struct overview overview = overview_of(showing);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    files_write_marks(out, showing.report->process.pid, showing.report->process.running);
    fputs("<testsuites>\n <testsuite ", out);
    write_counts(out, &overview);
    fputs(">\n", out);
    write_verdict(out, &overview);
    FOR_EACH(listed, overview.findings) {
        if (listed_finding_is_open(listed))
            write_case(out, &overview, listed);
    }
    fputs(" </testsuite>\n</testsuites>\n", out);
    overview_free(&overview);
}
