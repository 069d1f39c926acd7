/* The spacesan command. */
#include "reports/commands/commands.h"
#include "reports/support/fail.h"
#include "reports/support/json_writing.h"
#include "reports/support/pipes.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
    "Usage: spacesan COMMAND ...\n"
    "Finds leaks, invalid accesses and wasted copies in GPU programs that are already built.\n\n"
    "  run      run a program under spacesan\n"
    "  report   print a raw record or a JSON report\n"
    "  merge    make one report of those of many ranks\n"
    "  diff     show what has changed between two reports\n"
    "  doctor   say which runtimes are here, and whether a program can be checked\n\n"
    "Each command takes --help. spacesan --version prints the version.\n";

int main(int count, char **arguments)
{
    const char *command = count > 1 ? arguments[1] : "";
    json_fail_without_memory();
    if (strcmp(command, "run") == 0)
        return subcommand_run(count - 1, arguments + 1);
    fill_standard_streams();
    signal(SIGXFSZ, SIG_IGN); /* a write that fails is named, and its draft removed */
    if (strcmp(command, "report") == 0)
        return subcommand_report(count - 1, arguments + 1);
    if (strcmp(command, "merge") == 0)
        return subcommand_merge(count - 1, arguments + 1);
    if (strcmp(command, "diff") == 0)
        return subcommand_diff(count - 1, arguments + 1);
    if (strcmp(command, "doctor") == 0)
        return subcommand_doctor(count - 1, arguments + 1);
    if (strcmp(command, "--version") == 0)
        return puts("spacesan " VERSION) < 0;
    if (strcmp(command, "--help") == 0 || strcmp(command, "-h") == 0)
        return fputs(usage, stdout) < 0;
    if (*command)
        fprintf(stderr, "spacesan: there is no command '%s'\n", command);
    fputs(usage, stderr);
    return EXIT_TROUBLE;
}
