/*
 * With STANDIN_CALL_LOG in the environment, appends the name of each function that is called to
 * that file. What the stand-in's functions ask of each other is left out.
 */
#include "tests/standins/cuda/standin.h"

#include <stdio.h>

const char *call_log;
static _Thread_local int depth;

__attribute__((constructor)) static void read_environment(void)
{
    call_log = getenv("STANDIN_CALL_LOG");
}

void call_log_enter(const char *name)
{
    if (depth++ > 0)
        return;
    FILE *file = fopen(call_log, "ae");
    if (!file || fprintf(file, "%s\n", name) < 0 || fclose(file) != 0)
        abort();
}

CUresult call_log_leave(CUresult result)
{
    depth--;
    return result;
}
