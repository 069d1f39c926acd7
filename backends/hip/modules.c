/* Hooks on fat binaries and modules, and on look-ups of the kernels and variables in them. */
#include "backends/hip/modules.h"

#include "backends/hip/hooks.h"
#include "backends/hip/symbols.h"
#include "core/base/cancellation.h"
#include "core/base/intern.h"
#include "core/base/lock.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void unloading(const void *module)
{
    module_unloaded((uintptr_t)module);
    hip_forget_module(module);
}

/* Constructors call these, also in programs that never use a GPU. */
#define REGISTRATION(result, name, ...) \
    HOOK(hip_backend, result, 0, HOOK_PASSIVE, name, __VA_ARGS__)

REGISTRATION(void **, __hipRegisterFatBinary, (const void *, data))
{
    const struct {
        unsigned magic, version;
        const char *image;
    } *wrapper = data;
    enum { HIPF = 0x48495046 };
    void **module = FORWARD(data);
    hip_add_fat_binary(module, module && wrapper->magic == HIPF ? wrapper->image : NULL);
    return module;
}

REGISTRATION(void, __hipRegisterFunction, (void **, module), (const void *, stub),
             (char *, device_name), (const char *, name), (unsigned, thread_limit),
             (void *, thread), (void *, group), (dim3 *, block), (dim3 *, grid), (int *, warp_size))
{
    hip_add_symbol(stub, (struct symbol){.module = module, .name = name});
    FORWARD_VOID(module, stub, device_name, name, thread_limit, thread, group, block, grid,
                 warp_size);
}

REGISTRATION(void, __hipRegisterVar, (void **, module), (void *, shadow), (char *, name),
             (char *, device_name), (int, external), (size_t, size), (int, constant), (int, global))
{
    hip_add_symbol(shadow, (struct symbol){module, name, size});
    FORWARD_VOID(module, shadow, name, device_name, external, size, constant, global);
}

REGISTRATION(void, __hipRegisterManagedVar, (void *, module), (void **, pointer), (void *, initial),
             (const char *, name), (size_t, size), (unsigned, alignment))
{
    managed_variable_registered();
    FORWARD_VOID(module, pointer, initial, name, size, alignment);
}

REGISTRATION(void, __hipUnregisterFatBinary, (void **, module))
{
    unloading(module);
    FORWARD_VOID(module);
}

#define LOAD_DATA_HOOK(name, ...)                                                            \
    HIP_HOOK(name, (hipModule_t *, module), (const void *, image)__VA_OPT__(, ) __VA_ARGS__) \
    {                                                                                        \
        hipError_t result = FORWARD(module, image AND_ARGUMENTS(__VA_ARGS__));               \
        if (result == hipSuccess)                                                            \
            hip_read_module(*module, image, SIZE_MAX);                                       \
        return result;                                                                       \
    }

LOAD_DATA_HOOK(hipModuleLoadData)
LOAD_DATA_HOOK(hipModuleLoadFatBinary)
LOAD_DATA_HOOK(hipModuleLoadDataEx, (unsigned, count), (hipJitOption *, names), (void **, values))

static hipError_t loaded_file(hipError_t result, const hipModule_t *module, const char *path)
{
    WITHOUT_CANCELLATION;
    int file = result == hipSuccess ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    struct stat status;
    if (file < 0)
        return result;
    void *image = fstat(file, &status) == 0
                      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    if (image != MAP_FAILED) {
        hip_read_module(*module, image, status.st_size);
        munmap(image, status.st_size);
    }
    close(file);
    return result;
}

HIP_HOOK(hipModuleLoad, (hipModule_t *, module), (const char *, path))
{
    return loaded_file(FORWARD(module, path), module, path);
}

/* From ROCm 7.1, a library serves as a module, and a kernel of it as a function. */
#define LIBRARY_OPTIONS                                                                 \
    (void *, jit_names), (void **, jit_values), (unsigned, jit_count), (void *, names), \
        (void **, values), (unsigned, count)

HIP_HOOK(hipLibraryLoadFromFile, (hipModule_t *, library), (const char *, path), LIBRARY_OPTIONS)
{
    return loaded_file(FORWARD(library, path, ARGUMENTS(LIBRARY_OPTIONS)), library, path);
}

/* The runtime looks at the image only when a kernel is asked for, and may then refuse it. */
HIP_HOOK(hipLibraryLoadData, (hipModule_t *, library), (const void *, image), LIBRARY_OPTIONS)
{
    hipError_t result = FORWARD(library, image, ARGUMENTS(LIBRARY_OPTIONS));
    if (result == hipSuccess)
        hip_add_fat_binary(*library, image);
    return result;
}

HIP_HOOK(hipModuleUnload, (hipModule_t, module))
{
    unloading(module);
    return FORWARD(module);
}
HIP_ALIAS(hipLibraryUnload, hipModuleUnload, (hipModule_t, library));

static const char *interned(const char *name)
{
    SCOPED_LOCK;
    return intern_name(name);
}

HIP_HOOK(hipModuleGetFunction, (hipFunction_t *, function), (hipModule_t, module),
         (const char *, name))
{
    hipError_t result = FORWARD(function, module, name);
    if (result == hipSuccess) {
        hip_add_symbol(*function, (struct symbol){.module = module, .name = interned(name)});
        hip_read_fat_binary(module); /* a library's image need not last until the launch */
    }
    return result;
}
HIP_ALIAS(hipLibraryGetKernel, hipModuleGetFunction, (hipFunction_t *, kernel),
          (hipModule_t, library), (const char *, name));

HIP_HOOK(hipGetFuncBySymbol, (hipFunction_t *, function), (const void *, stub))
{
    hipError_t result = FORWARD(function, stub);
    if (result == hipSuccess)
        hip_add_symbol(*function, hip_find_symbol(stub));
    return result;
}
HIP_ALIAS(hipKernelGetFunction, hipGetFuncBySymbol, (hipFunction_t *, function),
          (const void *, kernel));

/* Variables are blocks too, so that copies to them have a name and bounds. */
static void found_variable(struct call *call, const void *address, struct symbol symbol)
{
    struct call lookup = *call;
    lookup.captured = false;
    lookup.graph = 0;
    struct allocation allocation = {.kind = BLOCK_GLOBAL,
                                    .place = place_of(SPACE_DEVICE, call->device),
                                    .address = (uintptr_t)address,
                                    .size = symbol.size,
                                    .context = hip_context(call),
                                    .label = symbol.name,
                                    .owner = (uintptr_t)symbol.module};
    allocation_made(&lookup, &allocation, OUTCOME_DONE);
}

uintptr_t hip_variable(struct call *call, const void *shadow)
{
    void *address = NULL;
    if (ASK(call, hipGetSymbolAddress, &address, shadow) != hipSuccess)
        return 0;
    found_variable(call, address, hip_find_symbol(shadow));
    return (uintptr_t)address;
}

HIP_HOOK(hipGetSymbolAddress, (void **, address), (const void *, shadow))
{
    hipError_t result = FORWARD(address, shadow);
    if (result == hipSuccess)
        found_variable(call, *address, hip_find_symbol(shadow));
    return result;
}

HIP_HOOK(hipModuleGetGlobal, (void **, address), (size_t *, size), (hipModule_t, module),
         (const char *, name))
{
    hipError_t result = FORWARD(address, size, module, name);
    if (result == hipSuccess && address && size)
        found_variable(call, *address, (struct symbol){module, name, *size});
    return result;
}
HIP_ALIAS(hipLibraryGetGlobal, hipModuleGetGlobal, (void **, address), (size_t *, size),
          (hipModule_t, library), (const char *, name));
