/* The stand-in's cuGetProcAddress. */
#include "tests/standins/cuda/standin.h"

#include <stdio.h>

extern const struct function __start_functions[], __stop_functions[];

static void *find(const char *name, const char *version, const char *suffix)
{
    char full[100];
    snprintf(full, sizeof full, "%s%s%s", name, version, suffix);
    for (const struct function *row = __start_functions; row != __stop_functions; row++)
        if (strcmp(row->name, full) == 0)
            return row->address;
    return NULL;
}

/* A caller that was built before a function's second version came must get the first. */
static bool gets_first_version(const char *name, int version)
{
    static const struct {
        const char *name;
        int since;
    } second_versions[] = {
        {"cuGetProcAddress", 12000},           {"cuGraphExecUpdate", 12000},
        {"cuGraphAddKernelNode", 12000},       {"cuGraphKernelNodeGetParams", 12000},
        {"cuGraphKernelNodeSetParams", 12000}, {"cuGraphExecKernelNodeSetParams", 12000},
        {"cuMemPrefetchAsync", 12020},         {"cuGraphAddNode", 12030},
        {"cuCtxSynchronize", 13000},           {"cuMemcpyBatchAsync", 13000},
        {"cuMemcpy3DBatchAsync", 13000},       {"cuLaunchHostFunc", 13020},
    };
    for (size_t i = 0; i < sizeof second_versions / sizeof *second_versions; i++)
        if (strcmp(name, second_versions[i].name) == 0)
            return version < second_versions[i].since;
    return false;
}

static void nameless(void)
{
}

/* With STANDIN_NAMELESS in the environment, it answers with a function that it does not export. */
FUNCTION(cuGetProcAddress, (const char *, name), (void **, address), (int, version),
         (cuuint64_t, flags))
{
    static const char *const suffixes[] = {"_ptsz", "_ptds", ""};
    bool wants_first = gets_first_version(name, version);
    *address = getenv("STANDIN_NAMELESS") ? nameless : NULL;
    for (int i = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM ? 0 : 2; i < 3; i++) {
        *address = *address || wants_first ? *address : find(name, "_v2", suffixes[i]);
        *address = *address ? *address : find(name, "", suffixes[i]);
    }
    return *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

FUNCTION(cuGetProcAddress_v2, (const char *, name), (void **, address), (int, version),
         (cuuint64_t, flags), (CUdriverProcAddressQueryResult *, status))
{
    return cuGetProcAddress(name, address, version, flags);
}
