/* libFuzzer's entry to each parser of ours. The variable PARSER says which. */
#include "backends/hip/bundles.h"
#include "core/base/options.h"
#include "core/base/pattern.h"
#include "reports/analysis/assemble.h"
#include "reports/analysis/comparison.h"
#include "reports/analysis/job.h"
#include "reports/analysis/load.h"
#include "reports/analysis/suppressions.h"
#include "reports/formats/html/html.h"
#include "reports/formats/text.h"
#include "reports/support/json.h"
#include "reports/symbols/rules.h"

#include <stdlib.h>
#include <string.h>

static void ignore(const char *message)
{
}

static void parse_suppressions(const char *text)
{
    json_t *rules = patterns_parse(text);
    FOR_EACH(rule, rules) {
        pattern_matches(text_of(rule, "pattern"), "physics::Solver::step(int)");
    }
    json_decref(rules);
}

static void render(const json_t *report)
{
    static FILE *nowhere;
    nowhere = nowhere ? nowhere : fopen("/dev/null", "w");
    text_render(report, nowhere);
    html_render(report, nowhere);
    suppressions_generate(report, nowhere);
}

/* Whatever a file says goes through all that the subcommands do with it. */
static void parse_document(const char *text)
{
    json_t *document = json_loads(text, 0, NULL);
    if (!json_is_object(document)) {
        json_decref(document);
        return;
    }
    json_t *report = load_as_report(document);
    report_finish(report);
    render(report);
    json_decref(compare(report, report, 0));
    struct job *job = launcher_begin();
    launcher_add(job, json_deep_copy(report));
    launcher_add(job, report);
    report = launcher_end(job, true);
    report_finish(report);
    render(report);
    json_decref(report);
}

static void parse_bundle(const char *bytes, size_t size)
{
    struct code_object object = bundle_open(bytes, size, "gfx90a");
    if (object.bytes && object.size && memchr(object.bytes, 0x7f, object.size) != object.bytes)
        abort();
    free(object.inflated);
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t size)
{
    static struct options parsed;
    const char *parser = getenv("PARSER");
    parser = parser ? parser : "documents";
    char *text = strndup(bytes, size);
    if (strcmp(parser, "options") == 0)
        options_parse(&parsed, text, ignore);
    else if (strcmp(parser, "suppressions") == 0)
        parse_suppressions(text);
    else if (strcmp(parser, "bundles") == 0)
        parse_bundle(bytes, size);
    else
        parse_document(text);
    free(text);
    return 0;
}
