/* Has LLVM's runtime choose zero-copy, as it does on an APU, with no word to spacesan. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

static void choose_zero_copy(void)
{
    enum { ENTRY_OF_REQUIRES = 0x10, AUTOMATIC_ZERO_COPY = 0x20 };
    static struct entry {
        const char *address, *name;
        size_t size;
        int32_t flags, data;
    } entry = {NULL, "", 0, ENTRY_OF_REQUIRES, AUTOMATIC_ZERO_COPY};
    static struct {
        int32_t count;
        const void *images;
        struct entry *entries, *entries_end;
    } library = {0, NULL, &entry, &entry + 1};
    void (*register_library)(void *) = dlvsym(RTLD_NEXT, "__tgt_register_lib", "VERS1.0");
    register_library(&library);
}

int main(void)
{
    choose_zero_copy();
    int *mapped = calloc(100, sizeof(int)), *unmapped = calloc(100, sizeof(int));
#pragma omp target map(to : mapped [0:100])
    mapped[0] = ++unmapped[0];
    return mapped[0] != 1; /* a copy on the device would not have come back */
}
