/*
 * The stand-in's modules and libraries. A library becomes a module, with variables of its own, in
 * each context that uses it. A handle that was never loaded stands for a module with made-up
 * variables.
 */
#include "tests/standins/cuda/standin.h"

#include <pthread.h>

struct CUmod_st {
    CUmodule next;
    CUcontext context;
    CUlibrary library;
    struct ptx_module *code;
    size_t count;
    struct CUfunc_st functions[];
};

struct CUlib_st {
    CUlibrary next;
    char *text;
    size_t count;
    struct CUfunc_st *kernels; /* in the order of a module's functions */
};

static CUmodule modules;
static CUlibrary libraries;

/* It guards the two lists, and the interpreter. */
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void unlock(const int *unused)
{
    pthread_mutex_unlock(&mutex);
}

#define LOCKED \
    const int locked __attribute__((cleanup(unlock), unused)) = pthread_mutex_lock(&mutex)

static uintptr_t allocate(size_t size, bool is_managed)
{
    CUdeviceptr address = 0;
    memory_allocate(is_managed ? KIND_MANAGED : KIND_DEVICE, &address, size ? size : 1);
    return address;
}

static void release(uintptr_t address)
{
    memory_release(address, KIND_DEVICE, KIND_MANAGED);
}

/* With STANDIN_VERBOSE in the environment, it says where a kernel faulted. */
CUresult module_run(CUfunction function, const struct ptx_launch *launch)
{
    LOCKED;
    char message[PTX_MESSAGE_SIZE];
    CUresult result = ptx_run(function->code, launch, message);
    if (result != CUDA_SUCCESS && getenv("STANDIN_VERBOSE"))
        fprintf(stderr, "The stand-in's kernel got error %d in %s.\n", result, message);
    return result;
}

struct jit_options {
    unsigned count;
    CUjit_option *names;
    void **values;
};

static CUresult refuse(const char *message, struct jit_options options)
{
    char *log = NULL;
    size_t size = 0;
    for (unsigned i = 0; i < options.count; i++)
        if (options.names[i] == CU_JIT_ERROR_LOG_BUFFER)
            log = options.values[i];
        else if (options.names[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
            size = (unsigned)(uintptr_t)options.values[i];
    if (log)
        snprintf(log, size, "%s", message);
    if (getenv("STANDIN_VERBOSE"))
        fprintf(stderr, "The stand-in refuses PTX: %s.\n", message);
    return CUDA_ERROR_INVALID_PTX;
}

static char *text_of(const void *image)
{
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    image_write_ptx(file, image);
    fclose(file);
    return text;
}

static CUresult load(CUmodule *module, const char *text, CUlibrary library,
                     struct jit_options options)
{
    static const struct ptx_memory memory = {memory_reach_in_kernel, allocate, release};
    if (fault || !*text)
        return fault ? fault : CUDA_ERROR_NO_BINARY_FOR_GPU;
    LOCKED;
    char message[PTX_MESSAGE_SIZE];
    struct ptx_module *code = ptx_load(text, &memory, message);
    if (!code)
        return refuse(message, options);
    size_t count;
    const struct ptx_kernel *kernels = ptx_kernels(code, &count);
    *module = malloc(sizeof **module + count * sizeof(struct CUfunc_st));
    **module = (struct CUmod_st){modules, current_context(), library, code, count};
    modules = *module;
    for (size_t i = 0; i < count; i++)
        modules->functions[i] = (struct CUfunc_st){
            .name = kernels[i].name,
            .most_threads = (int)kernels[i].most_threads,
            .code = &kernels[i],
            .module = modules,
            .most_shared_bytes = DEFAULT_SHARED_BYTES - (int)kernels[i].shared_bytes};
    return CUDA_SUCCESS;
}

/* The owner is a module, a library or a context. */
bool modules_unload(const void *owner)
{
    LOCKED;
    bool has_found = false;
    for (CUmodule *link = &modules, each; owner && (each = *link);)
        if (each == owner || each->library == owner || each->context == owner) {
            *link = each->next;
            ptx_unload(each->code);
            free(each);
            has_found = true;
        } else {
            link = &each->next;
        }
    return has_found;
}

static bool is_module(CUmodule module)
{
    LOCKED;
    CUmodule each = modules;
    while (each && each != module)
        each = each->next;
    return each;
}

/* The link to the library, or to NULL if there is no such library. */
static CUlibrary *link_to(CUlibrary library)
{
    LOCKED;
    CUlibrary *link = &libraries;
    while (*link && *link != library)
        link = &(*link)->next;
    return link;
}

FUNCTION(cuModuleLoadDataEx, (CUmodule *, module), (const void *, image), (unsigned, count),
         (CUjit_option *, options), (void **, values))
{
    if (!module || !image)
        return CUDA_ERROR_INVALID_VALUE;
    char *text = text_of(image);
    CUresult result = load(module, text, NULL, (struct jit_options){count, options, values});
    free(text);
    return result;
}

TWO_NAMES(cuModuleLoadData, cuModuleLoadFatBinary, (CUmodule *, module), (const void *, image))
{
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

FUNCTION(cuModuleLoad, (CUmodule *, module), (const char *, path))
{
    char *image = image_read(path);
    CUresult result = image ? cuModuleLoadData(module, image) : CUDA_ERROR_FILE_NOT_FOUND;
    free(image);
    return result;
}

#define LIBRARY_OPTIONS                                                                         \
    (CUjit_option *, options), (void **, values), (unsigned, count), (CUlibraryOption *, more), \
        (void **, more_values), (unsigned, more_count)

FUNCTION(cuLibraryLoadData, (CUlibrary *, loaded), (const void *, image), LIBRARY_OPTIONS)
{
    if (!loaded || !image)
        return CUDA_ERROR_INVALID_VALUE;
    LOCKED;
    CUlibrary library = malloc(sizeof *library);
    *library = (struct CUlib_st){libraries, text_of(image)};
    CUmodule module;
    CUresult result =
        load(&module, library->text, library, (struct jit_options){count, options, values});
    if (result != CUDA_SUCCESS) {
        free(library->text);
        free(library);
        return result;
    }
    library->kernels = calloc(module->count + 1, sizeof *library->kernels);
    for (; library->count < module->count; library->count++)
        library->kernels[library->count] = (struct CUfunc_st){
            .name = strdup(module->functions[library->count].name), .library = library};
    *loaded = libraries = library;
    return CUDA_SUCCESS;
}

FUNCTION(cuLibraryLoadFromFile, (CUlibrary *, library), (const char *, path), LIBRARY_OPTIONS)
{
    char *image = image_read(path);
    CUresult result = image ? cuLibraryLoadData(library, image, ARGUMENTS(LIBRARY_OPTIONS))
                            : CUDA_ERROR_FILE_NOT_FOUND;
    free(image);
    return result;
}

FUNCTION(cuLibraryGetModule, (CUmodule *, module), (CUlibrary, library))
{
    LOCKED;
    if (!*link_to(library))
        return CUDA_ERROR_INVALID_HANDLE;
    for (*module = modules; *module; *module = (*module)->next)
        if ((*module)->library == library && (*module)->context == current_context())
            return CUDA_SUCCESS;
    return load(module, library->text, library, (struct jit_options){0});
}

static CUresult find(CUfunction *found, CUfunction functions, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(functions[i].name, name) == 0) {
            *found = &functions[i];
            return CUDA_SUCCESS;
        }
    return CUDA_ERROR_NOT_FOUND;
}

FUNCTION(cuModuleGetFunction, (CUfunction *, function), (CUmodule, module), (const char *, name))
{
    return is_module(module) ? find(function, module->functions, module->count, name)
                             : CUDA_ERROR_INVALID_HANDLE;
}

FUNCTION(cuLibraryGetKernel, (CUkernel *, kernel), (CUlibrary, library), (const char *, name))
{
    return *link_to(library) ? find((CUfunction *)kernel, library->kernels, library->count, name)
                             : CUDA_ERROR_INVALID_HANDLE;
}

FUNCTION(cuKernelGetFunction, (CUfunction *, function), (CUkernel, handle))
{
    CUfunction kernel = (CUfunction)handle;
    CUmodule module;
    CUresult result = cuLibraryGetModule(&module, kernel ? kernel->library : NULL);
    if (kernel && result == CUDA_SUCCESS)
        *function = &module->functions[kernel - kernel->library->kernels];
    return result;
}

/* All made-up modules share one variable of 400 bytes in device memory, and one in managed memory.
 */
static CUresult find_variable(CUdeviceptr *address, size_t *size, CUmodule module, const char *name,
                              enum kind made_up)
{
    size_t bytes = 400;
    CUdeviceptr start =
        module ? ptx_variable(module->code, name, &bytes) : memory_of_variable(made_up);
    if (!start)
        return CUDA_ERROR_NOT_FOUND;
    if (!module)
        memory_add(made_up, start, bytes);
    if (address)
        *address = start;
    if (size)
        *size = bytes;
    return CUDA_SUCCESS;
}

FUNCTION(cuModuleGetGlobal_v2, (CUdeviceptr *, address), (size_t *, size), (CUmodule, module),
         (const char *, name))
{
    return find_variable(address, size, is_module(module) ? module : NULL, name, KIND_DEVICE);
}

#define LIBRARY_VARIABLE(getter, kind)                                                  \
    FUNCTION(getter, (CUdeviceptr *, address), (size_t *, size), (CUlibrary, library),  \
             (const char *, name))                                                      \
    {                                                                                   \
        CUmodule module = NULL;                                                         \
        CUresult result = *link_to(library) ? cuLibraryGetModule(&module, library) : 0; \
        return result ? result : find_variable(address, size, module, name, kind);      \
    }

LIBRARY_VARIABLE(cuLibraryGetGlobal, KIND_DEVICE)
LIBRARY_VARIABLE(cuLibraryGetManaged, KIND_MANAGED)

FUNCTION(cuModuleUnload, (CUmodule, module))
{
    if (is_module(module) && module->library)
        return CUDA_ERROR_NOT_PERMITTED;
    if (!modules_unload(module)) {
        release(memory_of_variable(KIND_DEVICE));
        release(memory_of_variable(KIND_MANAGED));
    }
    return CUDA_SUCCESS;
}

FUNCTION(cuLibraryUnload, (CUlibrary, library))
{
    LOCKED;
    CUlibrary *link = link_to(library);
    if (!*link)
        return cuModuleUnload((CUmodule)library);
    modules_unload(library);
    *link = library->next;
    for (size_t i = 0; i < library->count; i++)
        free((char *)library->kernels[i].name);
    free(library->kernels);
    free(library->text);
    free(library);
    return CUDA_SUCCESS;
}
