/* Another preloaded tool that hooks dlsym, to see a program's allocations. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void *dlsym(void *handle, const char *name)
{
    void *(*next)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    if (handle != RTLD_NEXT && strcmp(name, "cuGetProcAddress_v2") == 0)
        puts("the rival saw the look-up");
    return next(handle, name);
}
