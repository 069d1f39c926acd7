/* The spacesan command. */
#include "reports/commands.h"
#include "reports/fail.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: spacesan COMMAND ...\n"
    "Finds leaks, bad frees and bad copies in GPU programs that are already built.\n\n"
    "  run      run a program under spacesan\n"
    "  report   print a raw record or a JSON report\n\n"
    "Each command takes --help. spacesan --version prints the version.\n";

/* With a standard stream closed, the first file opened would receive what was meant for it. */
static void fill_standard_streams(void)
{
    int file = STDIN_FILENO;
    while (file >= STDIN_FILENO && file <= STDERR_FILENO)
        file = open("/dev/null", O_RDWR);
    close(file);
}

int main(int count, char **arguments)
{
    const char *command = count > 1 ? arguments[1] : "";
    if (strcmp(command, "run") == 0)
        return command_run(count - 1, arguments + 1);
    fill_standard_streams();
    if (strcmp(command, "report") == 0)
        return command_report(count - 1, arguments + 1);
    if (strcmp(command, "--version") == 0)
        return puts("spacesan " VERSION) < 0;
    if (strcmp(command, "--help") == 0 || strcmp(command, "-h") == 0)
        return fputs(usage, stdout) < 0;
    if (*command)
        fprintf(stderr, "spacesan: there is no command '%s'\n", command);
    fputs(usage, stderr);
    return EXIT_TROUBLE;
}
