/* Copies what it needs at load, since a program may write over its arguments and environment. */
#include "core/host/invocation.h"

#include "core/base/clock.h"
#include "core/base/command_line.h"
#include "core/base/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char command[LONGEST_COMMAND], test[256];
static uint64_t began;

static void copy_test(void)
{
    const char *ours = getenv("SPACESAN_TEST"), *of_pytest = getenv("PYTEST_CURRENT_TEST");
    const char *phase = of_pytest ? strrchr(of_pytest, ' ') : NULL; /* as in "test_sum (call)" */
    struct writer out = writer_open(test, sizeof test, WRITER_NO_FILE);
    if (ours)
        writer_format(&out, "%s", ours);
    else if (phase)
        writer_format(&out, "%.*s", (int)(phase - of_pytest), of_pytest);
}

static void remember(int count, char **arguments)
{
    (void)count;
    began = clock_read(CLOCK_REALTIME) / 1000000;
    command_line_write(arguments, command);
    copy_test();
}

/*
 * glibc gives the functions of this section the arguments of main. The attribute `constructor`
 * would not do: with LTO, GCC calls all such functions from one, and passes nothing on.
 */
__attribute__((section(".init_array"), used)) static void (*at_load)(int, char **) = remember;

const char *invocation_command(void)
{
    return command[0] ? command : program_invocation_name;
}

const char *invocation_test(void)
{
    return test[0] ? test : getenv("PYTEST_XDIST_WORKER");
}

uint64_t invocation_time(void)
{
    return began;
}
