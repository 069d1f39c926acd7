/* Hooks on the calls that load and link code, so that deep mode can find a kernel's PTX later. */
#include "backends/cuda/deep/sources.h"
#include "backends/cuda/hooks.h"
#include "core/base/options.h"

/* The hooks are passive: loading does not use a GPU, and runtimes do it inside their own calls. */
#define LOADING_HOOK(name, effect, ...)                                                       \
    HOOK(cuda_backend, CUresult, CUDA_ERROR_NOT_INITIALIZED, HOOK_PASSIVE, name, __VA_ARGS__) \
    {                                                                                         \
        CUresult result = FORWARD(ARGUMENTS(__VA_ARGS__));                                    \
        if (result == CUDA_SUCCESS && options_look_inside_kernels()) {                        \
            DEEP_LOCK;                                                                        \
            if (deep_rewriter())                                                              \
                effect;                                                                       \
        }                                                                                     \
        return result;                                                                        \
    }

#define FROM_IMAGE sources_bind(*handle, sources_of_image(image))
#define FROM_FILE sources_bind(*handle, sources_add_file(NULL, path))
#define JIT_OPTIONS (unsigned, count), (CUjit_option *, names), (void **, values)
#define LIBRARY_OPTIONS                                            \
    (CUjit_option *, names), (void **, values), (unsigned, count), \
        (CUlibraryOption *, library_names), (void **, library_values), (unsigned, library_count)

/* clang-format off */
LOADING_HOOK(cuModuleLoad, FROM_FILE, (CUmodule *, handle), (const char *, path))
LOADING_HOOK(cuModuleLoadData, FROM_IMAGE, (CUmodule *, handle), (const void *, image))
LOADING_HOOK(cuModuleLoadDataEx, FROM_IMAGE, (CUmodule *, handle), (const void *, image), JIT_OPTIONS)
LOADING_HOOK(cuModuleLoadFatBinary, FROM_IMAGE, (CUmodule *, handle), (const void *, image))
LOADING_HOOK(cuLibraryLoadData, FROM_IMAGE, (CUlibrary *, handle), (const void *, image), LIBRARY_OPTIONS)
LOADING_HOOK(cuLibraryLoadFromFile, FROM_FILE, (CUlibrary *, handle), (const char *, path), LIBRARY_OPTIONS)

LOADING_HOOK(cuLibraryGetModule, sources_alias(*module, library), (CUmodule *, module), (CUlibrary, library))
LOADING_HOOK(cuLibraryGetKernel, (sources_alias(*kernel, library), sources_note_name(name, library)), (CUkernel *, kernel), (CUlibrary, library), (const char *, name))
LOADING_HOOK(cuKernelGetFunction, sources_alias(*function, kernel), (CUfunction *, function), (CUkernel, kernel))

LOADING_HOOK(cuLinkAddData_v2, sources_bind(link, sources_add_image(sources_of(link), image, size)),
             (CUlinkState, link), (CUjitInputType, type), (void *, image), (size_t, size), (const char *, name), JIT_OPTIONS)
LOADING_HOOK(cuLinkAddFile_v2, sources_bind(link, sources_add_file(sources_of(link), path)),
             (CUlinkState, link), (CUjitInputType, type), (const char *, path), JIT_OPTIONS)
LOADING_HOOK(cuLinkComplete, sources_linked(link, cubin ? *cubin : NULL), (CUlinkState, link), (void **, cubin), (size_t *, size))
LOADING_HOOK(cuLinkDestroy, sources_forget(link), (CUlinkState, link))
/* clang-format on */
