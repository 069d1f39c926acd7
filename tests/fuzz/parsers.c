/* libFuzzer's entry to each parser of ours. The variable PARSER says which. */
#include "backends/hip/bundles.h"
#include "core/base/options.h"
#include "core/base/pattern.h"
#include "reports/analysis/assemble.h"
#include "reports/analysis/comparison.h"
#include "reports/analysis/load.h"
#include "reports/analysis/merger.h"
#include "reports/formats/formats.h"
#include "reports/formats/text.h"
#include "reports/formats/text_changes.h"
#include "reports/model/report_types.h"
#include "reports/symbols/rules.h"
#include "rewriter/rewriter.h"

#include <stdlib.h>
#include <string.h>

static void ignore(const char *message)
{
}

static void parse_suppressions(const char *text)
{
    struct storage *storage = storage_new();
    struct rules rules = rules_parse(storage, text);
    FOR_EACH(rule, rules) {
        pattern_matches(or_empty(rule->pattern), "physics::Solver::step(int)");
    }
    storage_free(storage);
}

static void finish_and_render(struct report *report, FILE *out)
{
    static const struct options settings;
    report_finish(report, &settings);
    text_render(report, &settings, out);
    struct changes changes = compare(report, report, 0, &settings);
    text_render_changes(&changes, out);
    FOR_EACH_OPTION(option) {
        if (option_is_output(option))
            format_renderer(option)((struct showing){report, NULL, &settings}, out);
        if (option->type == OPTION_REPORT)
            format_renderer(option)((struct showing){report, &changes, &settings}, out);
    }
}

/* Whatever a file says goes through all that the subcommands do with it. */
static void parse_document(const char *text)
{
    static FILE *nowhere;
    nowhere = nowhere ? nowhere : fopen("/dev/null", "w");
    char *problem = NULL;
    struct document document = load_text(text, &problem);
    free(problem);
    if (!document.storage)
        return;
    struct report *report = load_as_report(document);
    finish_and_render(report, nowhere);
    struct merger *merger = merger_begin();
    merger_add(merger, report_copy(report));
    merger_add(merger, report);
    report = merger_end(merger, true);
    finish_and_render(report, nowhere);
    report_free(report);
}

static void parse_bundle(const char *bytes, size_t size)
{
    struct code_object object = bundle_open(bytes, size, "gfx90a");
    if (object.bytes && object.size && memchr(object.bytes, 0x7f, object.size) != object.bytes)
        abort();
    free(object.inflated);
}

static void parse_image(const char *bytes, size_t size)
{
    size_t counts[OBSTACLE_COUNT] = {0};
    struct image image = {bytes, size};
    spacesan_rewriter.survey(image, 0, counts);
    struct program *program = size ? spacesan_rewriter.open(&image, 1, 90) : NULL;
    struct rewrite_request request = {
        .bounds = true, .initialisation = true, .races = true, .has_room_for_shadow = true};
    for (const char *const *name = WORDS("inlines", "stages_rows", "multiplies_tiles");
         program && *name; name++) {
        request.kernel = *name;
        free(spacesan_rewriter.rewrite(program, request).text);
    }
    if (program)
        spacesan_rewriter.close(program);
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
    else if (strcmp(parser, "images") == 0)
        parse_image(bytes, size);
    else
        parse_document(text);
    free(text);
    return 0;
}
