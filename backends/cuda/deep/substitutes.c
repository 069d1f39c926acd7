/* The rest of the back end reaches deep mode's state through these functions, which lock it. */
#include "backends/cuda/deep/substitutes.h"

#include "backends/cuda/deep/variants.h"
#include "core/base/options.h"

static bool has_all_arguments(const struct launch *launch)
{
    return launch->arguments || packed_size_of(launch->kernel) <= launch->packed_size;
}

void substitute_prepare(struct call *call, struct launch *launch, struct substitute *substitute)
{
    DEEP_LOCK;
    struct deep_context *context = deep_rewriter() ? deep_context_current(call) : NULL;
    struct choice_of_kernel choice = context ? variants_choose(call, context, launch)
                                             : (struct choice_of_kernel){OBSTACLE_NOT_COMPILED};
    launch->obstacle =
        choice.obstacle || has_all_arguments(launch) ? choice.obstacle : OBSTACLE_CONSTRUCT;
    if (launch->obstacle || !context)
        return;
    launch->checked = choice.checked;
    launch->channel = context->channel;
    launch->header = &substitute->header;
    substitute->header.launch = 0;
    substitute->function = choice.function;
    substitute->shared_bytes = (unsigned)choice.shared_bytes;
    substitute->state = context->state;
    const struct kernel *kernel = launch->kernel;
    for (uint32_t i = 0; i < kernel->count; i++)
        substitute->arguments[i] = launch->arguments
                                       ? launch->arguments[i]
                                       : (char *)launch->packed + kernel->parameters[i].offset;
    substitute->arguments[kernel->count] = &substitute->header;
}

const struct checked_kernel *substitute_last_used(uintptr_t function)
{
    if (!options_look_inside_kernels())
        return NULL;
    DEEP_LOCK;
    return variants_newest(function);
}

void substitutes_note_kernel(CUfunction function, CUkernel kernel)
{
    typedef CUresult library_getter(void **, CUkernel);
    void *library = NULL;
    DRIVER_AS(library_getter *, "cuKernelGetLibrary")(&library, kernel);
    DEEP_LOCK;
    sources_alias(function, library ? library : kernel);
}

void substitutes_unload(const void *handle)
{
    if (!options_look_inside_kernels())
        return;
    DEEP_LOCK;
    variants_unload(handle);
    sources_forget(handle);
}

void substitutes_forget_context(uintptr_t context)
{
    if (!options_look_inside_kernels())
        return;
    DEEP_LOCK;
    variants_forget_context(context);
    deep_context_forget(context);
}
