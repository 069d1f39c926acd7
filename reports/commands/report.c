/* spacesan report: shows a raw record or a stored report. */
#include "reports/analysis/assemble.h"
#include "reports/analysis/load.h"
#include "reports/commands/commands.h"
#include "reports/commands/flags.h"
#include "reports/formats/output.h"
#include "reports/support/fail.h"
#include "reports/support/protection.h"
#include "reports/symbols/sources.h"

#include <unistd.h>

static const char usage[] =
    "Usage: spacesan report [FLAG]... FILE\n"
    "Prints a raw record or a JSON report as text. FILE may be - for standard input.\n\n"
    "  --quiet\n      Only write the files that other flags name.\n"
    "  --count\n      Only print how many occurrences there are of findings other than notes.\n";

static int print_count(const struct report *report)
{
    long long count = 0;
    FOR_EACH(finding, report->findings) {
        if (finding->severity != SEVERITY_NOTE || (finding->expected && !finding->owner))
            count = sum_of(count, finding->count);
    }
    printf("%lld\n", count);
    return 0;
}

static int void_earlier_reports(struct destination to)
{
    FOR_EACH_OPTION(option) {
        if (option->type == OPTION_REPORT)
            output_placeholder(to, option, option_path(option, to.settings));
    }
    return 0;
}

int subcommand_report(int count, char **arguments)
{
    const char *is_quiet = NULL, *only_counts = NULL, *from_library = NULL, *begins = NULL;
    const struct own_flag own[] = {
        {"quiet", &is_quiet},
        {"count", &only_counts},
        {"options", &from_library, .takes_value = true, .holds_options = true},
        {"begins", &begins}, /* the library passes it at a process's first GPU call */
        {0},
    };
    const struct syntax syntax = {.usage = usage,
                                  .options = WORDS(VERDICT_FLAGS, LAYOUT_FLAGS, "gen_suppressions"),
                                  .takes_reports = true,
                                  .own = own};
    const struct command_line command = flags_read(count, arguments, syntax);
    flags_protect_operands(&command);
    if (from_library) /* cannot be run again, so it writes beside a protected file */
        sources_trust_records();
    else
        protection_check(&command.settings);
    if (command.operand_count != 1)
        fail("report takes one file; see spacesan report --help");
    struct document document = load_or_fail(command.operands[0]);
    struct destination to = {&command.settings, STDOUT_FILENO};
    if (from_library && document.record) /* only the library has siblings that write meanwhile */
        to.run_start = document.record->run_start;
    if (begins) {
        storage_free(document.storage);
        return void_earlier_reports(to);
    }
    struct report *report = load_as_report(document);
    report_finish(report, &command.settings);
    int status = only_counts ? print_count(report) : output_report(to, report, !is_quiet);
    report_free(report);
    return status;
}
