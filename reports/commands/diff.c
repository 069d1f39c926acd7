/* spacesan diff: what is new, what is fixed, and what has grown. */
#include "reports/analysis/assemble.h"
#include "reports/analysis/comparison.h"
#include "reports/analysis/load.h"
#include "reports/commands/commands.h"
#include "reports/commands/flags.h"
#include "reports/formats/output.h"
#include "reports/support/fail.h"
#include "reports/support/protection.h"
#include "reports/support/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: spacesan diff [FLAG]... OLD NEW\n"
    "Compares two reports or raw records. With --error-exitcode it fails on regressions alone.\n\n"
    "  --tolerance=PERCENT (default 5)\n      How far a peak, the copied bytes or a leak may "
    "rise.\n";

static double read_tolerance(const char *percent)
{
    char *end = NULL;
    double tolerance = strtod(percent, &end);
    if (end == percent || !(tolerance >= 0) || end[strspn(end, " %")])
        fail("--tolerance takes a percentage, not '%s'", percent);
    return tolerance;
}

/* A comparison shows no notices, so those on suppressions and unproved leaks are printed here. */
static void finish_aloud(struct report *report, const struct options *settings)
{
    size_t stored = report->notices.count;
    report_finish(report, settings);
    for (size_t i = stored; i < report->notices.count; i++)
        line(stderr, "spacesan: %s", report->notices.items[i]);
}

int subcommand_diff(int count, char **arguments)
{
    const char *percent = "5";
    const struct syntax syntax = {
        .usage = usage,
        .options = WORDS("suppressions", "error_exitcode", "fail_on", "source_root"),
        .takes_reports = true,
        .own = (const struct own_flag[]){{"tolerance", &percent, .takes_value = true}, {0}},
    };
    const struct command_line command = flags_read(count, arguments, syntax);
    const struct options *settings = &command.settings;
    flags_protect_operands(&command);
    protection_check(settings);
    if (command.operand_count != 2)
        fail("diff takes two files; see spacesan diff --help");
    double tolerance = read_tolerance(percent);
    struct report *old = load_as_report(load_or_fail(command.operands[0]));
    struct report *new = load_as_report(load_or_fail(command.operands[1]));
    report_finish(old, settings);
    finish_aloud(new, settings);
    struct changes changes = compare(old, new, tolerance, settings);
    output_changes((struct destination){settings, STDOUT_FILENO}, new, &changes);
    report_free(old);
    report_free(new);
    return changes.regressions.count ? (int)settings->error_exitcode : 0;
}
