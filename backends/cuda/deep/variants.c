/*
 * A checked kernel has a module of its own beside the program's, which stays as it is. So variables
 * stay the program's, and any launch can still run as built. The driver compiles the PTX, and keeps
 * the result in its cache on disk.
 *
 * Checks need registers, and the shadow needs shared memory. How much there is to spare depends on
 * the launch, so one original kernel can have several variants. For each launch:
 *
 *  1. The original is looked up by its handle and context.
 *  2. occupancy.c says how many registers the launch can have, and whether a shadow has room.
 *  3. The variant with those two properties is looked up, or else rewritten and compiled.
 *  4. If a cooperative launch would no longer fit on the GPU, a variant without a shadow is tried.
 */
#include "backends/cuda/deep/variants.h"

#include "backends/cuda/deep/occupancy.h"
#include "backends/cuda/own_work.h"
#include "core/base/compiler.h"
#include "core/base/options.h"
#include "core/base/pattern.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct variant {
    struct variant *next;
    unsigned most_registers;
    bool has_room_for_shadow;
    enum obstacle obstacle;
    CUmodule module;
    CUfunction function;
    const struct checked_kernel *checked;
    size_t static_shared_bytes; /* the checks may keep an array that the assembler had dropped */
};

/* One of the program's kernels, in one context. */
struct original {
    uintptr_t handle, context; /* the key */
    struct original *next;
    const struct kernel *kernel;
    CUfunction function;
    CUmodule module;
    struct source_images *images;
    enum obstacle obstacle; /* one that holds for every launch */
    unsigned registers, most_threads;
    size_t static_shared_bytes;
    struct variant *variants;
};

static PER_PROCESS void *index_of_originals;
static PER_PROCESS struct original *originals;

/* ---- The program's kernels ---- */

static int compare_originals(const void *first, const void *second)
{
    return memcmp(first, second, offsetof(struct original, next));
}

static bool is_chosen(const char *name)
{
    char patterns[sizeof options.kernels];
    memcpy(patterns, options.kernels, sizeof patterns);
    for (char *rest = patterns; rest;)
        if (pattern_matches(strsep(&rest, "|"), name))
            return true;
    return false;
}

static void describe(struct original *original)
{
    typedef CUresult module_getter(CUmodule *, CUfunction);
    CUfunction handle = (CUfunction)original->handle;
    if (!original->kernel || !original->kernel->name || !original->kernel->has_layout) {
        original->obstacle = OBSTACLE_CONSTRUCT;
        return;
    }
    original->function = cuda_function_of(original->handle);
    DRIVER_AS(module_getter *, "cuFuncGetModule")(&original->module, original->function);
    original->images = sources_of_kernel(handle, original->module, original->kernel->name);
    original->registers = cuda_function_attribute(original->function, CU_FUNC_ATTRIBUTE_NUM_REGS);
    original->most_threads =
        cuda_function_attribute(original->function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    original->static_shared_bytes =
        cuda_function_attribute(original->function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    if (!is_chosen(original->kernel->name))
        original->obstacle = OBSTACLE_NOT_CHOSEN;
    else if (!original->images || !original->function)
        original->obstacle = OBSTACLE_NO_PTX;
}

static void forget(struct original **link, bool unloads)
{
    struct original *original = *link;
    for (struct variant *variant; (variant = original->variants); free(variant)) {
        original->variants = variant->next;
        if (unloads && variant->module) {
            CUDA_WORK_IN(original->context);
            DRIVER(cuModuleUnload)(variant->module);
        }
    }
    *link = original->next;
    tdelete(original, &index_of_originals, compare_originals);
    free(original);
}

/*
 * An original whose images are unknown may be among those that go. And two modules share their
 * images if they were loaded from the result of one link.
 */
static bool may_end_with(const struct original *original, const void *handle)
{
    const void *owner = sources_owner(original->module);
    return !original->images ||
           (original->images == sources_of(handle) && (!owner || owner == handle));
}

void variants_unload(const void *handle)
{
    for (struct original **link = &originals; *link;) {
        if (may_end_with(*link, handle))
            forget(link, true);
        else
            link = &(*link)->next;
    }
}

void variants_forget_context(uintptr_t context)
{
    for (struct original **link = &originals; *link;) {
        if ((*link)->context == context)
            forget(link, false);
        else
            link = &(*link)->next;
    }
}

static struct original *find_original(uintptr_t handle, uintptr_t context)
{
    struct original key = {.handle = handle, .context = context};
    struct original **found = tfind(&key, &index_of_originals, compare_originals);
    return found ? *found : NULL;
}

const struct checked_kernel *variants_newest(uintptr_t function)
{
    const struct original *original = find_original(function, cuda_current_context());
    const struct variant *variant = original ? original->variants : NULL;
    return variant && !variant->obstacle ? variant->checked : NULL;
}

/* Returns NULL when memory ran out. */
static struct original *original_of(const struct launch *launch)
{
    uintptr_t context = cuda_current_context();
    struct original *original = find_original(launch->function, context);
    if (original || !(original = malloc(sizeof *original)))
        return original;
    *original =
        (struct original){.handle = launch->function, .context = context, .kernel = launch->kernel};
    if (!tsearch(original, &index_of_originals, compare_originals)) {
        free(original);
        return NULL;
    }
    CUDA_WORK_IN(0);
    describe(original);
    original->next = originals;
    return originals = original;
}

/* ---- Compiling ---- */

/* Tells the variant's module where the context's state and the program's variables are. */
static enum obstacle fill_constants(struct call *call, const struct deep_context *context,
                                    const struct original *original, const struct variant *variant)
{
    size_t size = offsetof(struct check_constants, variables[variant->checked->variable_count]);
    struct check_constants *constants = calloc(1, size);
    enum obstacle obstacle = constants ? OBSTACLE_NONE : OBSTACLE_NOT_COMPILED;
    for (unsigned i = 0; !obstacle && i < variant->checked->variable_count; i++) {
        CUdeviceptr start = 0;
        if (DRIVER(cuModuleGetGlobal_v2)(&start, &constants->variables[i].size, original->module,
                                         variant->checked->variables[i]))
            obstacle = OBSTACLE_FOREIGN_SYMBOL;
        constants->variables[i].start = start;
    }
    if (!obstacle) {
        constants->state = context->state;
        constants->log = context->log;
        CUdeviceptr target = 0;
        CUstream stream = cuda_own_stream(call);
        if (!stream ||
            DRIVER(cuModuleGetGlobal_v2)(&target, &(size_t){0}, variant->module, CHECK_CONSTANTS) ||
            DRIVER(cuMemcpyHtoDAsync_v2)(target, constants, size, stream) ||
            DRIVER(cuStreamSynchronize)(stream))
            obstacle = OBSTACLE_NOT_COMPILED;
    }
    free(constants);
    return obstacle;
}

static void set_attribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    DRIVER(cuFuncSetAttribute)(function, attribute, value);
}

/* The variant gets the original's clusters, and may use all shared memory for its shadow. */
static void copy_attributes(const struct deep_context *context, const struct original *original,
                            CUfunction function)
{
    static const CUfunction_attribute copied[] = {
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH};
    for (size_t i = 0; i < LENGTH(copied); i++) {
        int value = cuda_function_attribute(original->function, copied[i]);
        if (value != cuda_function_attribute(function, copied[i]))
            set_attribute(function, copied[i], value);
    }
    int static_bytes = cuda_function_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                  (int)context->most_shared_bytes - static_bytes);
}

static enum obstacle compile(struct call *call, const struct deep_context *context,
                             struct original *original, struct variant *variant)
{
    struct rewrite_request request = {
        .kernel = original->kernel->name,
        .bounds = KERNEL_FEATURE_IS_ON(kernel_bounds),
        .initialisation = KERNEL_FEATURE_IS_ON(kernel_init),
        .races = KERNEL_FEATURE_IS_ON(kernel_races),
        .has_room_for_shadow = variant->has_room_for_shadow,
        .may_be_large = *options.kernels,
        .most_registers = variant->most_registers,
    };
    struct rewritten rewritten = sources_rewrite(original->images, context->architecture, request);
    if (rewritten.obstacle)
        return original->obstacle = rewritten.obstacle;
    CUDA_WORK_IN(0);
    variant->checked = rewritten.kernel;
    CUresult result = DRIVER(cuModuleLoadData)(&variant->module, rewritten.text);
    free(rewritten.text);
    if (result != CUDA_SUCCESS)
        variant->module = NULL;
    if (!variant->module ||
        DRIVER(cuModuleGetFunction)(&variant->function, variant->module, original->kernel->name))
        return OBSTACLE_NOT_COMPILED;
    variant->static_shared_bytes =
        cuda_function_attribute(variant->function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    copy_attributes(context, original, variant->function);
    return fill_constants(call, context, original, variant);
}

/* Finds or compiles the variant. Returns NULL when memory ran out. */
static const struct variant *variant_of(struct call *call, const struct deep_context *context,
                                        struct original *original, struct variant wanted)
{
    for (const struct variant *each = original->variants; each; each = each->next) {
        bool needs_no_room = each->checked && !each->checked->has_shadow &&
                             !(each->checked->partial_obstacles >> OBSTACLE_NO_SHADOW & 1);
        if (each->most_registers == wanted.most_registers &&
            (each->has_room_for_shadow == wanted.has_room_for_shadow || needs_no_room))
            return each;
    }
    struct variant *variant = malloc(sizeof *variant);
    if (variant) {
        *variant = wanted;
        variant->obstacle = compile(call, context, original, variant);
        variant->next = original->variants;
        original->variants = variant;
    }
    return variant;
}

/* ---- Choosing ---- */

/* A launch that the driver would refuse must not succeed because its kernel was replaced. */
static bool is_valid_as_built(const struct original *original, const struct launch *launch)
{
    return threads_of(launch) && threads_of(launch) <= original->most_threads &&
           (launch->arguments || launch->packed || !launch->kernel->count) &&
           (!launch->shared_bytes ||
            launch->shared_bytes <=
                (size_t)cuda_function_attribute(original->function,
                                                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
}

struct choice_of_kernel variants_choose(struct call *call, struct deep_context *context,
                                        const struct launch *launch)
{
    struct original *original = original_of(launch);
    if (!original || original->obstacle)
        return (struct choice_of_kernel){original ? original->obstacle : OBSTACLE_NOT_COMPILED};
    if (!is_valid_as_built(original, launch))
        return (struct choice_of_kernel){OBSTACLE_DOES_NOT_FIT};
    struct variant wanted = {
        .most_registers = occupancy_most_registers(context, launch, original->registers),
        .has_room_for_shadow =
            occupancy_has_room_for_shadow(context, launch, original->static_shared_bytes),
    };
    for (;; wanted.has_room_for_shadow = false) {
        const struct variant *variant = variant_of(call, context, original, wanted);
        if (!variant || variant->obstacle)
            return (struct choice_of_kernel){variant ? variant->obstacle : OBSTACLE_NOT_COMPILED};
        struct choice_of_kernel choice = {.function = variant->function,
                                          .checked = variant->checked,
                                          .shared_bytes = launch->shared_bytes};
        if (variant->checked->has_shadow)
            choice.shared_bytes = shared_bytes_with_shadow(launch, variant->static_shared_bytes);
        if (occupancy_fits(call, launch, choice.function, choice.shared_bytes))
            return choice;
        if (!variant->checked->has_shadow)
            return (struct choice_of_kernel){OBSTACLE_DOES_NOT_FIT};
    }
}
