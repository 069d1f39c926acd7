/* Interns descriptions of kernels, and maps handles to them. */
#include "core/kernels.h"

#include "core/engine.h"
#include "core/names.h"
#include "core/table.h"

struct binding {
    struct entry entry;
    uintptr_t handle;
    const struct kernel *kernel;
};

static struct table descriptions, bindings;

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

    engine_lock();
    key.kernel.name = names_intern(kernel.name);
    struct entry *row = table_obtain(&descriptions, &key, bytes, sizeof *row + bytes);
    engine_unlock();
    return row ? (const struct kernel *)(row + 1) : NULL;
}

const struct kernel *kernel_of_handle(uintptr_t handle)
{
    engine_lock();
    const struct binding *binding = table_find(&bindings, &handle, sizeof handle);
    const struct kernel *kernel = binding ? binding->kernel : NULL;
    engine_unlock();
    return kernel;
}

void kernel_bind(uintptr_t handle, const struct kernel *kernel)
{
    engine_lock();
    struct binding *binding = table_obtain(&bindings, &handle, sizeof handle, sizeof *binding);
    if (binding)
        binding->kernel = kernel;
    engine_unlock();
}

void kernels_unbind_all(void)
{
    engine_lock();
    TABLE_FOR_EACH(struct binding, binding, &bindings) {
        table_remove(&bindings, binding, sizeof *binding);
    }
    engine_unlock();
}
