/* Does what its arguments say: load=PATH, use, use=BYTES_TO_LOSE, unload, or shell=COMMAND. */
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t size_to_lose;

static void allocate(void)
{
    void *block = NULL;
    cudaMalloc(&block, size_to_lose ? size_to_lose : 8);
    if (!size_to_lose)
        cudaFree(block);
}

/* system() would copy old bytes of the stack into a global, where they could hold a lost block. */
static bool run_in_shell(char *command)
{
    pid_t child = 0;
    int status = 0;
    return !posix_spawnp(&child, "sh", NULL, NULL, (char *[]){"sh", "-c", command, NULL},
                         environ) &&
           waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    void *plugin = NULL;
    allocate(); /* the driver is loaded first, so that each plug-in takes the last one's place */
    for (int i = 1; i < argc; i++) {
        char *value = argv[i];
        const char *action = strsep(&value, "=");
        if (strcmp(action, "load") == 0) {
            plugin = dlopen(value, RTLD_NOW);
            printf("%p\n", dlsym(plugin, "enter"));
        } else if (strcmp(action, "unload") == 0) {
            dlclose(plugin);
        } else if (strcmp(action, "shell") == 0) {
            if (!run_in_shell(value))
                return 1;
        } else {
            void (*enter)(void (*)(void)) = dlsym(plugin, "enter");
            size_to_lose = value ? strtoul(value, NULL, 10) : 0;
            enter(allocate);
        }
    }
    return 0;
}
