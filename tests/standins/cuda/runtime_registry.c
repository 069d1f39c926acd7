/*
 * What nvcc's host code calls: the registration of fat binaries, and <<<>>>. Like NVIDIA's runtime,
 * this loads a fat binary as a library when it is first needed, and launches CUkernel handles.
 */
#include "tests/standins/cuda/runtime.h"

#include <pthread.h>

struct binary {
    const void *wrapper;
    CUlibrary library;
};

/* A kernel or a variable, known by an address on the host. */
static struct symbol {
    struct symbol *next;
    struct binary *binary;
    const void *host;
    const char *name;
    void **managed; /* where the host keeps a managed variable's address */
    CUkernel kernel;
} * symbols;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
_Atomic bool cudart_has_binaries;

static void add(struct symbol symbol)
{
    pthread_mutex_lock(&mutex);
    symbol.next = symbols;
    symbols = memcpy(malloc(sizeof symbol), &symbol, sizeof symbol);
    pthread_mutex_unlock(&mutex);
}

static struct symbol *find(const void *host)
{
    if (!cudart_has_binaries)
        return NULL;
    pthread_mutex_lock(&mutex);
    struct symbol *each = symbols;
    while (each && each->host != host && !(each->managed && *each->managed == host))
        each = each->next;
    pthread_mutex_unlock(&mutex);
    return each;
}

static cudaError_t __cudart_load(struct binary *binary)
{
    cudaError_t error = cudaSuccess;
    pthread_mutex_lock(&mutex);
    if (!binary->library)
        error = CALL(cuLibraryLoadData, , &binary->library, binary->wrapper, NULL, NULL, 0, NULL,
                     NULL, 0);
    pthread_mutex_unlock(&mutex);
    return error;
}

CUfunction __cudart_kernel(const void *function)
{
    struct symbol *symbol = find(function);
    if (!symbol)
        return (CUfunction)function;
    if (!symbol->kernel && __cudart_load(symbol->binary) == cudaSuccess)
        (void)CALL(cuLibraryGetKernel, , &symbol->kernel, symbol->binary->library, symbol->name);
    return (CUfunction)symbol->kernel;
}

cudaError_t __cudart_variable(const void *host, CUdeviceptr *address, size_t *size)
{
    const struct symbol *symbol = find(host);
    if (!symbol)
        return CALL(cuModuleGetGlobal, _v2, address, size, NULL, "table");
    cudaError_t error = __cudart_load(symbol->binary);
    CUlibrary library = symbol->binary->library;
    return error             ? error
           : symbol->managed ? CALL(cuLibraryGetManaged, , address, size, library, symbol->name)
                             : CALL(cuLibraryGetGlobal, , address, size, library, symbol->name);
}

struct binary *__cudaRegisterFatBinary(const void *wrapper)
{
    struct binary *binary = malloc(sizeof *binary);
    *binary = (struct binary){wrapper};
    cudart_has_binaries = true;
    return binary;
}

void __cudaRegisterFatBinaryEnd(struct binary *binary)
{
}

void __cudaUnregisterFatBinary(struct binary *binary)
{
    pthread_mutex_lock(&mutex);
    for (struct symbol **link = &symbols, *each; (each = *link);)
        if (each->binary == binary) {
            *link = each->next;
            free(each);
        } else {
            link = &each->next;
        }
    pthread_mutex_unlock(&mutex);
    if (binary->library && !cudart_is_unloading)
        (void)CALL(cuLibraryUnload, , binary->library);
    free(binary);
}

/* These three are given more arguments, which do not matter here. */
void __cudaRegisterFunction(struct binary *binary, const void *host, char *unused, const char *name)
{
    add((struct symbol){.binary = binary, .host = host, .name = name});
}

void __cudaRegisterVar(struct binary *binary, const void *host, char *unused, const char *name)
{
    add((struct symbol){.binary = binary, .host = host, .name = name});
}

void __cudaRegisterManagedVar(struct binary *binary, void **host, char *unused, const char *name)
{
    add((struct symbol){.binary = binary, .host = host, .name = name, .managed = host});
}

/* The host is about to use a managed variable. */
char __cudaInitModule(struct binary *binary)
{
    for (struct symbol *each = symbols; each; each = each->next)
        if (each->binary == binary && each->managed)
            __cudart_variable(each->host, RESULT(each->managed), NULL);
    return true;
}

/* An argument of a launch can launch too, so these form a stack. */
static _Thread_local struct configuration {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} configurations[4];
static _Thread_local int depth;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream)
{
    configurations[depth++] = (struct configuration){grid, block, shared_bytes, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream)
{
    const struct configuration *top = &configurations[--depth];
    *grid = top->grid;
    *block = top->block;
    *shared_bytes = top->shared_bytes;
    *stream = top->stream;
    return cudaSuccess;
}

/* CUDA 13 launches with these two, and CUDA 12 with cudaLaunchKernel. */
cudaError_t __cudaGetKernel(CUfunction *kernel, const void *function)
{
    *kernel = __cudart_kernel(function);
    return *kernel ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

PLAIN(__cudaLaunchKernel,
      (CUfunction kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
       cudaStream_t stream),
      cuLaunchKernel, , kernel, SHAPE(grid, block), shared, stream, arguments, NULL)
