/* Does what its arguments say: load=PATH, use, use=BYTES_TO_LOSE, unload, or shell=COMMAND. */
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t size_to_lose;

static void allocate(void)
{
    void *block = NULL;
    cudaMalloc(&block, size_to_lose ? size_to_lose : 8);
    if (!size_to_lose)
        cudaFree(block);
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
            if (system(value) != 0)
                return 1;
        } else {
            void (*enter)(void (*)(void)) = dlsym(plugin, "enter");
            size_to_lose = value ? strtoul(value, NULL, 10) : 0;
            enter(allocate);
        }
    }
    return 0;
}
