/* A user's own OMPT tool, which counts the data operations that it is told of. */
#include <omp-tools.h>
#include <stdio.h>

static int operations;

static void count(void)
{
    operations++;
}

static int start(ompt_function_lookup_t lookup, int host, ompt_data_t *data)
{
    ((ompt_set_callback_t)lookup("ompt_set_callback"))(ompt_callback_target_data_op, count);
    return 1;
}

static void stop(ompt_data_t *data)
{
    printf("the tool saw %d operations\n", operations);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t tool = {start, stop};
    return &tool;
}
