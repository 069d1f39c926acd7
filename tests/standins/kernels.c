/* Each kernel comes down to a few loads and stores. */
#include "tests/standins/kernels.h"

#include <string.h>

static bool store(struct gpu_view gpu, uintptr_t address)
{
    char *target = gpu.reach(address);
    return target && memcpy(target, &(float){1}, sizeof(float));
}

static bool store_through(struct gpu_view gpu, uintptr_t pointer_address)
{
    const uintptr_t *pointer = (const void *)gpu.reach(pointer_address);
    return pointer && store(gpu, *pointer);
}

bool kernels_run(const char *name, const void *arguments, struct gpu_view gpu)
{
    const uintptr_t *words = arguments;
    const size_t data_in_view = sizeof(void *);
    bool fine = true;
    if (strstr(name, "4fill"))
        for (int i = 0; fine && i < (int)words[1]; i++)
            fine = store(gpu, words[0] + i * sizeof(float));
    else if (strstr(name, "4poke"))
        fine = store(gpu, words[0] + words[1] * sizeof(float));
    else if (strstr(name, "4peek"))
        fine = gpu.reach(words[0] + words[1] * sizeof(float));
    else if (strstr(name, "4pick"))
        fine = gpu.reach(words[1] + words[2] * sizeof(float)) && store(gpu, words[0]);
    else if (strstr(name, "5visit"))
        fine = store(gpu, words[1]);
    else if (strstr(name, "12visit_staged"))
        fine = store_through(gpu, words[0] + data_in_view);
    else if (strstr(name, "14visit_constant"))
        fine = store_through(gpu, gpu.constant + data_in_view);
    return fine;
}
