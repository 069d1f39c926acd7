/* starter BEFORE WAY PROGRAM [ARGUMENT]: uses the GPU or not, and then starts a program. */
#include "tests/programs/stack.h"
#include "tests/scenarios/api.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static void use_gpu(bool leaks)
{
    void *block;
    cudaMalloc(&block, 77);
    litter_stack(block);
    if (!leaks)
        cudaFree(block);
}

static void *allocate(void)
{
    void *block;
    cudaMalloc(&block, 77);
    return block;
}

static void start_with_block_in_register(char **arguments)
{
    register void *held = allocate();
    wipe_stack();
    execvp(arguments[0], arguments);
    cudaFree(held);
}

#define WAY(name) if (strcmp(way, name) == 0)

/* The program gets an environment with nothing but the way to the stand-in. */
int main(int argc, char **argv)
{
    const char *way = argv[2], *program = argv[3], *argument = argv[4];
    char **arguments = argv + 3, *command = NULL;
    static char *bare[2];
    pid_t child;
    REQUIRE(asprintf(bare, "LD_LIBRARY_PATH=%s", getenv("LD_LIBRARY_PATH")) > 0);
    REQUIRE(asprintf(&command, "%s %s", program, argument ? argument : "") > 0);
    if (strcmp(argv[1], "hold") == 0)
        start_with_block_in_register(arguments);
    if (strcmp(argv[1], "nothing") != 0)
        use_gpu(strcmp(argv[1], "leak") == 0);
    WAY("inherit")
    return posix_spawn(&child, program, NULL, NULL, arguments, environ) || wait(NULL) < 0;
    WAY("execve") execve(program, arguments, bare);
    WAY("execle") execle(program, program, argument, NULL, bare);
    WAY("fexecve") fexecve(open(program, O_RDONLY), arguments, bare);
    WAY("posix_spawn")
    return posix_spawn(&child, program, NULL, NULL, arguments, bare) || wait(NULL) < 0;
    environ = bare;
    WAY("execvp") execvp(program, arguments);
    WAY("system") return system(command) != 0;
    WAY("popen") return pclose(popen(command, "w")) != 0;
    use_gpu(true); /* only after an exec that failed */
    return 0;
}
