/* spacesan diff: what is new, what is fixed, and what has grown. */
#include "core/base/options.h"
#include "reports/analysis/assemble.h"
#include "reports/analysis/comparison.h"
#include "reports/analysis/load.h"
#include "reports/commands/commands.h"
#include "reports/commands/flags.h"
#include "reports/formats/output.h"
#include "reports/formats/text_findings.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/support/terminal.h"
#include "reports/wording/wording.h"

#include <string.h>

static const char usage[] =
    "Usage: spacesan diff [FLAG]... OLD NEW\n"
    "Compares two reports or raw records. With --error-exitcode it fails on regressions alone.\n\n"
    "  --tolerance=PERCENT (default 5)\n      How far a peak, the copied bytes or a leak may "
    "rise.\n";

enum { MOST_SITES = 10 };

static void print_findings(FILE *out, const char *prefix, const json_t *findings)
{
    FOR_EACH(finding, findings) {
        text_finding(out, prefix, finding);
    }
}

static void render(const json_t *changes, FILE *out)
{
    const json_t *figures = json_object_get(changes, "figures"),
                 *grown = json_object_get(changes, "grown");
    print_findings(out, "NEW", json_object_get(changes, "new"));
    print_findings(out, "WORSE", json_object_get(changes, "worse"));
    print_findings(out, "FIXED", json_object_get(changes, "fixed"));
    print_findings(out, "NOT CHECKED", json_object_get(changes, "unchecked"));
    if (json_array_size(figures))
        coloured_line(out, BOLD, "%-24s %10s %10s", "Changed", "old", "new");
    FOR_EACH(row, figures) {
        line(out, "%-24s %10s %10s", text_of(row, "name"), wording_size(number_of(row, "old")).text,
             wording_size(number_of(row, "new")).text);
    }
    if (json_array_size(grown))
        coloured_line(out, BOLD, "These sites hold more than before, by");
    text_sites(out, grown, MOST_SITES);
    FOR_EACH(regression, json_object_get(changes, "regressions")) {
        coloured_line(out, RED, "REGRESSION %s", string_of(regression));
    }
    line(out, "SUMMARY %zu new, %zu worse, %zu fixed; %s",
         json_array_size(json_object_get(changes, "new")),
         json_array_size(json_object_get(changes, "worse")),
         json_array_size(json_object_get(changes, "fixed")),
         wording_count((json_int_t)json_array_size(json_object_get(changes, "regressions")),
                       "regression")
             .text);
}

int command_diff(int count, char **arguments)
{
    const char *percent = "5";
    const struct own_flag own[] = {{"tolerance", true, &percent}, {NULL}};
    if (flags_read(count, arguments,
                   (struct syntax){usage, KEYS("json", "suppressions", "error_exitcode", "fail_on"),
                                   own}) != 2)
        fail("diff takes two files; see spacesan diff --help");
    char *end = NULL;
    double tolerance = strtod(percent, &end);
    if (end == percent || !(tolerance >= 0) || end[strspn(end, " %")])
        fail("--tolerance takes a percentage, not '%s'", percent);
    json_t *old = load_report(arguments[0]), *new = load_report(arguments[1]);
    report_finish(old);
    size_t known = json_array_size(json_object_get(new, "notices"));
    report_finish(new);
    FOR_EACH(notice, json_object_get(new, "notices")) {
        if (notice_index >= known) /* on the suppressions, and on unproved leaks */
            line(stderr, "spacesan: %s", string_of(notice));
    }
    json_t *changes = compare(old, new, tolerance);
    output_file(changes, json_render, options.json, 0);
    output_text(changes, render);
    int status =
        json_array_size(json_object_get(changes, "regressions")) ? (int)options.error_exitcode : 0;
    json_decref(changes);
    json_decref(old);
    json_decref(new);
    return status;
}
