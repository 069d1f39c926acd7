/* Interns descriptions of kernels, and maps handles to them. */
#include "core/model/kernels.h"

#include "core/base/compiler.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/memo.h"
#include "core/base/table.h"
#include "core/interface/operations.h"

#include <string.h>

struct binding {
    struct entry entry;
    uintptr_t handle;
    const struct kernel *kernel;
};

static struct table descriptions, bindings;
static _Atomic uint64_t generation; /* of the bindings, some of which the memo has too */

static uint64_t memo_key(uintptr_t handle)
{
    return memo_mix(memo_mix(generation, 1), handle);
}

const struct kernel *kernel_describe(struct kernel kernel, const struct parameter *parameters,
                                     size_t count)
{
    bool has_layout = parameters && count <= MOST_PARAMETERS;
    size_t bytes = has_layout ? count * sizeof *parameters : 0;
    union {
        struct kernel kernel;
        char room[sizeof(struct kernel) + MOST_PARAMETERS * sizeof(struct parameter)];
    } key;
    key.kernel = kernel;
    key.kernel.count = has_layout ? count : 0;
    key.kernel.has_layout = has_layout;
    if (bytes)
        memcpy(key.kernel.parameters, parameters, bytes);
    bytes += sizeof key.kernel;

    core_lock();
    key.kernel.name = intern_name(kernel.name);
    struct entry *row = table_obtain(&descriptions, &key, bytes, sizeof *row + bytes);
    core_unlock();
    return row ? (const struct kernel *)(row + 1) : NULL;
}

NOINLINE static const struct kernel *find_binding(uintptr_t handle)
{
    enum { MEMOISED_GENERATIONS = 16 }; /* a program that keeps unloading would fill the memo */
    core_lock();
    const struct binding *binding = table_find(&bindings, &handle, sizeof handle);
    const struct kernel *kernel = binding ? binding->kernel : NULL;
    if (generation < MEMOISED_GENERATIONS)
        memo_add(memo_key(handle), kernel);
    core_unlock();
    return kernel;
}

const struct kernel *kernel_of_handle(uintptr_t handle)
{
    const struct kernel *kernel = memo_find(memo_key(handle));
    return kernel ? kernel : find_binding(handle);
}

bool kernel_is_bound(uintptr_t handle)
{
    return table_find(&bindings, &handle, sizeof handle);
}

NOINLINE void kernel_bind(uintptr_t handle, const struct kernel *kernel)
{
    core_lock();
    struct binding *binding = table_obtain(&bindings, &handle, sizeof handle, sizeof *binding);
    if (binding && binding->kernel && binding->kernel != kernel)
        generation++;
    if (binding)
        binding->kernel = kernel;
    core_unlock();
}

void kernels_unbind_all(void)
{
    core_lock();
    generation++;
    TABLE_FOR_EACH(struct binding, binding, &bindings) {
        table_remove(&bindings, binding, sizeof *binding);
    }
    core_unlock();
}
