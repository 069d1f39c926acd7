/* A user's own Kokkos tool, an NVTX profiler and ROCTx in one library. Each prints what it is told.
 */
#include <stdint.h>
#include <stdio.h>

struct space_handle {
    char name[64];
};

void kokkosp_allocate_data(struct space_handle space, const char *label, const void *address,
                           uint64_t size)
{
    printf("tool: %s in %s\n", label, space.name);
}

static int print_range(const char *text)
{
    return printf("tool: range %s\n", text);
}

int roctxRangePushA(const char *text)
{
    return print_range(text);
}

int roctxRangePop(void)
{
    return 0;
}

int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t))
{
    enum { CALLBACKS = 1, CORE = 1, PUSH_ASCII = 9 };
    const struct {
        size_t size;
        int (*get_functions)(int module, void ****places, unsigned *count);
    } *callbacks = get_table(CALLBACKS);
    void ***places = NULL;
    unsigned count = 0;
    callbacks->get_functions(CORE, &places, &count);
    *places[PUSH_ASCII] = print_range;
    return 1;
}
