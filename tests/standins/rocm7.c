/* Preloaded over ROCm 6, it adds what the scenarios use of ROCm 7. No headers declare that. */
#include <dlfcn.h>
#include <stdlib.h>

#define NEXT(name, ...) ((int (*)())dlsym(RTLD_NEXT, #name))(__VA_ARGS__)

int hipRuntimeGetVersion(int *version)
{
    *version = 70100000;
    return 0;
}

/* STANDIN_FAULT in the environment is the code with which it reports a kernel's fault. */
int hipDeviceSynchronize(void)
{
    const char *fault = getenv("STANDIN_FAULT");
    return fault ? (int)strtol(fault, NULL, 10) : NEXT(hipDeviceSynchronize, );
}

int hipLibraryLoadFromFile(void **library, const char *path)
{
    return NEXT(hipModuleLoad, library, path);
}

int hipLibraryGetKernel(void **kernel, void *library, const char *name)
{
    return NEXT(hipModuleGetFunction, kernel, library, name);
}

int hipLibraryUnload(void *library)
{
    return NEXT(hipModuleUnload, library);
}
