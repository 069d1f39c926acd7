/* Hooks on kernel launches. */
#define HOOK_HEAT HOT
#include "backends/cuda/launches.h"

#include "backends/common/launch_extra.h"
#include "backends/cuda/deep/substitutes.h"
#include "backends/cuda/hooks.h"
#include "backends/cuda/streams.h"
#include "core/base/compiler.h"
#include "core/base/options.h"

#include <alloca.h>

/* The runtime hands over a CUkernel where a CUfunction is declared, and each has its own calls. */
COLD static const struct kernel *describe(CUfunction function)
{
    typedef CUresult name_getter(const char **, CUfunction);
    typedef CUresult layout_getter(CUfunction, size_t, size_t *, size_t *);
    const char *name = NULL;
    layout_getter *get_layout = DRIVER_AS(layout_getter *, "cuKernelGetParamInfo");
    if (DRIVER_AS(name_getter *, "cuFuncGetName")(&name, function) == CUDA_SUCCESS)
        get_layout = DRIVER_AS(layout_getter *, "cuFuncGetParamInfo");
    else if (DRIVER_AS(name_getter *, "cuKernelGetName")(&name, function) != CUDA_SUCCESS)
        name = NULL;

    struct parameter parameters[MOST_PARAMETERS + 1];
    size_t count = 0, offset = 0, size = 0;
    CUresult result = name ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
    while (name && count <= MOST_PARAMETERS &&
           (result = get_layout(function, count, &offset, &size)) == CUDA_SUCCESS)
        parameters[count++] = (struct parameter){offset, size, PARAMETER_UNKNOWN};
    /* CUDA_ERROR_INVALID_VALUE marks the end of the parameters. Any other error hides some. */
    return kernel_described((struct kernel){.name = name, .takes_rules = true},
                            result == CUDA_ERROR_INVALID_VALUE ? parameters : NULL, count);
}

void cuda_describe_launch(struct launch *launch, void *const *extra)
{
    launch->kernel = kernel_behind_handle(launch->function);
    if (!launch->kernel && launch->function) {
        launch->kernel = describe((CUfunction)launch->function);
        kernel_handle_resolved(launch->function, launch->kernel);
    }
    launch_read_extra(launch, extra);
}

/* A captured launch is replaced when its graph is instantiated. */
static bool may_substitute(const struct call *call)
{
    return __builtin_expect(options_look_inside_kernels(), false) && !call->captured;
}

/*
 * Launches the checked kernel with `attempt`, which can read `substitute`. If there is none, or the
 * driver refuses it, the program's own launch follows, and gets the driver's answer to that.
 */
#define FORWARD_SUBSTITUTE(launch, attempt, ...)                                              \
    __extension__({                                                                           \
        struct substitute *substitute = alloca(sizeof *substitute);                           \
        substitute_prepare(call, &(launch), substitute);                                      \
        launch_begin(call, &(launch));                                                        \
        CUresult result =                                                                     \
            (launch).checked && substitute->header.launch ? (attempt) : CUDA_ERROR_NOT_FOUND; \
        if (result != CUDA_SUCCESS) {                                                         \
            (launch).obstacle = (launch).checked ? OBSTACLE_DOES_NOT_FIT : (launch).obstacle; \
            (launch).checked = NULL;                                                          \
            result = FORWARD(__VA_ARGS__);                                                    \
        }                                                                                     \
        launch_end(call, &(launch), OUTCOME(result));                                         \
        result;                                                                               \
    })

#define SUBSTITUTE_SHAPE                                                     \
    substitute->function, grid_x, grid_y, grid_z, block_x, block_y, block_z, \
        substitute->shared_bytes, stream, substitute->arguments

#define LAUNCH_SHAPE                                                                             \
    (CUfunction, kernel), (unsigned, grid_x), (unsigned, grid_y), (unsigned, grid_z),            \
        (unsigned, block_x), (unsigned, block_y), (unsigned, block_z), (unsigned, shared_bytes), \
        (CUstream, stream), (void **, arguments)

#define LAUNCH_HOOK(name, is_cooperative, extra_list, attempt, ...)             \
    CUDA_TWINS(name, _ptsz, __VA_ARGS__)                                        \
    {                                                                           \
        struct launch launch = {.function = (uintptr_t)kernel,                  \
                                .grid = {grid_x, grid_y, grid_z},               \
                                .block = {block_x, block_y, block_z},           \
                                .shared_bytes = shared_bytes,                   \
                                .cooperative = is_cooperative,                  \
                                .arguments = arguments};                        \
        cuda_describe_launch(&launch, extra_list);                              \
        cuda_use_stream(call, stream);                                          \
        if (may_substitute(call))                                               \
            return FORWARD_SUBSTITUTE(launch, attempt, ARGUMENTS(__VA_ARGS__)); \
        return FORWARD_LAUNCH(&launch, ARGUMENTS(__VA_ARGS__));                 \
    }

LAUNCH_HOOK(cuLaunchKernel, false, extra, FORWARD(SUBSTITUTE_SHAPE, NULL), LAUNCH_SHAPE,
            (void **, extra))
LAUNCH_HOOK(cuLaunchCooperativeKernel, true, NULL, FORWARD(SUBSTITUTE_SHAPE), LAUNCH_SHAPE)

static const CUlaunchConfig *with_shared_bytes(CUlaunchConfig *copy, const CUlaunchConfig *config,
                                               unsigned bytes)
{
    *copy = *config;
    copy->sharedMemBytes = bytes;
    return copy;
}

CUDA_TWINS(cuLaunchKernelEx, _ptsz, (const CUlaunchConfig *, config), (CUfunction, kernel),
           (void **, arguments), (void **, extra))
{
    if (!config)
        return FORWARD(config, kernel, arguments, extra);
    struct launch launch = CUDA_SHAPE(config, kernel, arguments);
    cuda_describe_launch(&launch, extra);
    enum { PROGRAMMATIC_EVENT = 7, COMPLETION_EVENT = 12 }; /* both values begin with the event */
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            launch.cooperative = attribute->value.cooperative;
        else if ((int)attribute->id == PROGRAMMATIC_EVENT || (int)attribute->id == COMPLETION_EVENT)
            event_escaped((uintptr_t)attribute->value.programmaticEvent.event);
    }
    cuda_use_stream(call, config->hStream);
    CUlaunchConfig copy;
    if (may_substitute(call))
        return FORWARD_SUBSTITUTE(
            launch,
            FORWARD(with_shared_bytes(&copy, config, substitute->shared_bytes),
                    substitute->function, substitute->arguments, NULL),
            config, kernel, arguments, extra);
    return FORWARD_LAUNCH(&launch, config, kernel, arguments, extra);
}

CUDA_HOOK(cuLaunchCooperativeKernelMultiDevice, (CUDA_LAUNCH_PARAMS *, launches), (unsigned, count),
          (unsigned, flags))
{
    CUresult result = FORWARD(launches, count, flags);
    for (unsigned i = 0; result == CUDA_SUCCESS && i < count; i++) {
        const CUDA_LAUNCH_PARAMS *each = &launches[i];
        struct launch launch = CUDA_SHAPE(each, each->function, each->kernelParams);
        cuda_describe_launch(&launch, NULL);
        launch.obstacle = OBSTACLE_OTHER_CONTEXT;
        cuda_use_stream(call, each->hStream);
        launch_begin(call, &launch);
        launch_end(call, &launch, OUTCOME_DONE);
    }
    return result;
}

/* These get their shape and arguments from earlier calls, which we do not follow. */
#define OLD_LAUNCH_HOOK(name, queue, ...)                        \
    CUDA_HOOK(name, __VA_ARGS__)                                 \
    {                                                            \
        struct launch launch = {.obstacle = OBSTACLE_CONSTRUCT}; \
        cuda_use_stream(call, queue);                            \
        return FORWARD_LAUNCH(&launch, ARGUMENTS(__VA_ARGS__));  \
    }

OLD_LAUNCH_HOOK(cuLaunch, NULL, (CUfunction, kernel))
OLD_LAUNCH_HOOK(cuLaunchGrid, NULL, (CUfunction, kernel), (int, width), (int, height))
OLD_LAUNCH_HOOK(cuLaunchGridAsync, stream, (CUfunction, kernel), (int, width), (int, height),
                (CUstream, stream))
