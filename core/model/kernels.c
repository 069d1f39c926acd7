/* Interns descriptions of kernels, and maps handles to them. */
#include "core/model/kernels.h"

#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/memo.h"
#include "core/base/table.h"
#include "core/interface/operations.h"
#include "core/model/operand_rules.h"

#include <string.h>

struct binding {
    struct entry entry;
    uintptr_t handle;
    const struct kernel *kernel;
};

static struct table descriptions, bindings;
/* The memo cannot forget, so its keys include this, which rises when a binding changes or ends. */
static _Atomic uint64_t generation;

static uint64_t memo_key(uintptr_t handle)
{
    return memo_mix(memo_mix(generation, 1), handle);
}

const struct kernel *kernel_describe(struct kernel kernel, const struct parameter *parameters,
                                     size_t count)
{
    ASSERT_LOCKED();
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

    key.kernel.name = intern_name(kernel.name);
    key.kernel.rules = operand_rules_for(&key.kernel);
    struct entry *row = table_obtain(&descriptions, &key, bytes, sizeof *row + bytes);
    return row ? (const struct kernel *)(row + 1) : NULL;
}

const struct kernel *kernel_of_handle(uintptr_t handle)
{
    ASSERT_LOCKED();
    enum { MEMOISED_GENERATIONS = 16 }; /* a program that keeps unloading would fill the memo */
    const struct binding *binding = table_find(&bindings, &handle, sizeof handle);
    const struct kernel *kernel = binding ? binding->kernel : NULL;
    if (generation < MEMOISED_GENERATIONS)
        memo_add(memo_key(handle), kernel);
    return kernel;
}

const struct kernel *kernel_memoised(uintptr_t handle)
{
    return memo_find(memo_key(handle));
}

bool kernel_is_bound(uintptr_t handle)
{
    ASSERT_LOCKED();
    return table_find(&bindings, &handle, sizeof handle);
}

void kernel_bind(uintptr_t handle, const struct kernel *kernel)
{
    ASSERT_LOCKED();
    struct binding *binding = table_obtain(&bindings, &handle, sizeof handle, sizeof *binding);
    if (binding && binding->kernel && binding->kernel != kernel)
        generation++;
    if (binding)
        binding->kernel = kernel;
}

void kernels_unbind_all(void)
{
    ASSERT_LOCKED();
    generation++;
    TABLE_FOR_EACH(struct binding, binding, &bindings) {
        table_remove(&bindings, binding, sizeof *binding);
    }
}
