/* Hooks on the functions that hand out the runtime's other functions by name. */
#include "backends/hip/hooks.h"
#include "shim/loader/hook_table.h"

#define RESOLVER_HOOK(name, ...)                                               \
    HIP_HOOK(name, (const char *, symbol), (void **, function), __VA_ARGS__)   \
    {                                                                          \
        hipError_t result = FORWARD(symbol, function, ARGUMENTS(__VA_ARGS__)); \
        if (result == hipSuccess && function && *function)                     \
            hook_substitute_resolved(symbol, function);                        \
        return result;                                                         \
    }

RESOLVER_HOOK(hipGetProcAddress, (int, version), (uint64_t, flags), (void *, status))
RESOLVER_HOOK(hipGetProcAddress_spt, (int, version), (uint64_t, flags), (void *, status))
RESOLVER_HOOK(hipGetDriverEntryPoint, (unsigned long long, flags), (void *, status))
RESOLVER_HOOK(hipGetDriverEntryPoint_spt, (unsigned long long, flags), (void *, status))
