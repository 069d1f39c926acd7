/* Follows fat binaries and modules, to know the kernel or variable behind a handle. */
#include "backends/hip/metadata.h"
#include "backends/hip/runtime.h"
#include "core/base/cancellation.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/events/allocations.h"
#include "core/events/events.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/kernels.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a kernel's stub, a variable's shadow or a hipFunction_t stands for. */
struct symbol {
    struct entry entry;
    const void *handle;
    const void *module;
    const char *name; /* the program's own string, or an interned one */
    size_t size;
};

struct module_kernel {
    struct entry entry;
    struct kernel_key {
        const void *module;
        const char *name; /* interned */
    } key;
    const struct kernel *kernel;
};

/* A framework registers hundreds, so each is read only when one of its kernels is launched. */
struct fat_binary {
    struct entry entry;
    const void *module;
    const char *image;
    bool is_read;
};

static struct table symbols, kernels, fat_binaries;

static void add_symbol(struct symbol wanted)
{
    core_lock();
    struct symbol *symbol =
        table_obtain(&symbols, &wanted.handle, sizeof wanted.handle, sizeof *symbol);
    if (symbol) {
        wanted.entry = symbol->entry;
        *symbol = wanted;
    }
    core_unlock();
}

static struct symbol find_symbol(const void *handle)
{
    core_lock();
    const struct symbol *found = table_find(&symbols, &handle, sizeof handle);
    struct symbol symbol = found ? *found : (struct symbol){0};
    core_unlock();
    return symbol;
}

static void add_kernel(void *module, const struct kernel *kernel)
{
    struct kernel_key key = {module, kernel->name};
    core_lock();
    struct module_kernel *row = table_obtain(&kernels, &key, sizeof key, sizeof *row);
    if (row)
        row->kernel = kernel;
    core_unlock();
}

static void read_module(const void *module, const char *image, size_t size)
{
    int device = 0;
    RUNTIME(hipGetDevice)(&device);
    metadata_visit_kernels(image, size, hip_architecture(device).name, add_kernel, (void *)module);
}

static void read_fat_binary(const void *module)
{
    core_lock();
    struct fat_binary *binary = table_find(&fat_binaries, &module, sizeof module);
    const char *image = binary && !binary->is_read ? binary->image : NULL;
    core_unlock();
    if (!image)
        return;
    read_module(module, image, SIZE_MAX);
    core_lock();
    binary->is_read = true;
    core_unlock();
}

const struct kernel *hip_kernel(const void *function)
{
    const struct kernel *kernel = kernel_of_handle((uintptr_t)function);
    if (kernel)
        return kernel;
    struct symbol symbol = find_symbol(function);
    read_fat_binary(symbol.module);
    core_lock();
    struct kernel_key key = {symbol.module, intern_name(symbol.name)};
    const struct module_kernel *row = table_find(&kernels, &key, sizeof key);
    kernel = row ? row->kernel : NULL;
    core_unlock();
    kernel = kernel ? kernel : kernel_describe((struct kernel){key.name}, NULL, 0);
    kernel_bind((uintptr_t)function, kernel);
    return kernel;
}

static void forget_module(const void *module)
{
    allocations_drop_module((uintptr_t)module);
    kernels_unbind_all();
    core_lock();
    struct fat_binary *binary = table_find(&fat_binaries, &module, sizeof module);
    /* A later registration replaces its symbols, and searching for them would slow every exit. */
    if (!binary) {
        TABLE_FOR_EACH(struct symbol, symbol, &symbols) {
            if (symbol->module == module)
                table_remove(&symbols, symbol, sizeof *symbol);
        }
    }
    if (!binary || binary->is_read) {
        TABLE_FOR_EACH(struct module_kernel, row, &kernels) {
            if (row->key.module == module)
                table_remove(&kernels, row, sizeof *row);
        }
    }
    if (binary)
        table_remove(&fat_binaries, binary, sizeof *binary);
    core_unlock();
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
    core_lock();
    struct fat_binary *binary = table_obtain(&fat_binaries, &module, sizeof module, sizeof *binary);
    if (binary && module && wrapper->magic == HIPF)
        binary->image = wrapper->image;
    core_unlock();
    return module;
}

REGISTRATION(void, __hipRegisterFunction, (void **, module), (const void *, stub),
             (char *, device_name), (const char *, name), (unsigned, thread_limit),
             (void *, thread), (void *, group), (dim3 *, block), (dim3 *, grid), (int *, warp_size))
{
    add_symbol((struct symbol){.handle = stub, module, name});
    FORWARD_VOID(module, stub, device_name, name, thread_limit, thread, group, block, grid,
                 warp_size);
}

REGISTRATION(void, __hipRegisterVar, (void **, module), (void *, shadow), (char *, name),
             (char *, device_name), (int, external), (size_t, size), (int, constant), (int, global))
{
    add_symbol((struct symbol){.handle = shadow, module, name, size});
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
    forget_module(module);
    FORWARD_VOID(module);
}

#define LOAD_DATA_HOOK(name, ...)                                                            \
    HIP_HOOK(name, (hipModule_t *, module), (const void *, image)__VA_OPT__(, ) __VA_ARGS__) \
    {                                                                                        \
        hipError_t result = FORWARD(module, image AND_ARGUMENTS(__VA_ARGS__));               \
        if (result == hipSuccess)                                                            \
            read_module(*module, image, SIZE_MAX);                                           \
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
        read_module(*module, image, status.st_size);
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
    core_lock();
    struct fat_binary *binary =
        result == hipSuccess
            ? table_obtain(&fat_binaries, library, sizeof(hipModule_t), sizeof *binary)
            : NULL;
    if (binary)
        binary->image = image;
    core_unlock();
    return result;
}

HIP_HOOK(hipModuleUnload, (hipModule_t, module))
{
    forget_module(module);
    return FORWARD(module);
}
HIP_ALIAS(hipLibraryUnload, hipModuleUnload, (hipModule_t, library));

HIP_HOOK(hipModuleGetFunction, (hipFunction_t *, function), (hipModule_t, module),
         (const char *, name))
{
    hipError_t result = FORWARD(function, module, name);
    if (result == hipSuccess) {
        core_lock();
        name = intern_name(name);
        core_unlock();
        add_symbol((struct symbol){.handle = *function, module, name});
        read_fat_binary(module); /* a library's image need not last until the launch */
    }
    return result;
}
HIP_ALIAS(hipLibraryGetKernel, hipModuleGetFunction, (hipFunction_t *, kernel),
          (hipModule_t, library), (const char *, name));

HIP_HOOK(hipGetFuncBySymbol, (hipFunction_t *, function), (const void *, stub))
{
    hipError_t result = FORWARD(function, stub);
    struct symbol symbol = find_symbol(stub);
    if (result == hipSuccess)
        add_symbol((struct symbol){.handle = *function, symbol.module, symbol.name});
    return result;
}
HIP_ALIAS(hipKernelGetFunction, hipGetFuncBySymbol, (hipFunction_t *, function),
          (const void *, kernel));

/* Variables get records, so that copies to them have a name and bounds. */
static void found_variable(struct call *call, const void *address, struct symbol symbol)
{
    struct call lookup = *call;
    lookup.captured = false;
    lookup.graph = 0;
    struct allocation allocation = {BLOCK_GLOBAL,
                                    place_of(SPACE_DEVICE, call->device),
                                    (uintptr_t)address,
                                    symbol.size,
                                    hip_context(call),
                                    symbol.name,
                                    (uintptr_t)symbol.module};
    allocation_made(&lookup, &allocation, OUTCOME_DONE);
}

uintptr_t hip_variable(struct call *call, const void *shadow)
{
    void *address = NULL;
    if (ASK(call, hipGetSymbolAddress, &address, shadow) != hipSuccess)
        return 0;
    found_variable(call, address, find_symbol(shadow));
    return (uintptr_t)address;
}

HIP_HOOK(hipGetSymbolAddress, (void **, address), (const void *, shadow))
{
    hipError_t result = FORWARD(address, shadow);
    if (result == hipSuccess)
        found_variable(call, *address, find_symbol(shadow));
    return result;
}

HIP_HOOK(hipModuleGetGlobal, (void **, address), (size_t *, size), (hipModule_t, module),
         (const char *, name))
{
    hipError_t result = FORWARD(address, size, module, name);
    if (result == hipSuccess && address && size)
        found_variable(call, *address, (struct symbol){.module = module, name, *size});
    return result;
}
HIP_ALIAS(hipLibraryGetGlobal, hipModuleGetGlobal, (void **, address), (size_t *, size),
          (hipModule_t, library), (const char *, name));
