/*
 * A handle leads to a module and a name, and those two to the kernel that the module's metadata
 * describes. A framework registers hundreds of fat binaries, so each is read only on demand.
 */
#include "backends/hip/symbols.h"

#include "backends/hip/metadata.h"
#include "backends/hip/runtime.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/events/events.h"

struct symbol_row {
    struct entry entry;
    const void *handle;
    struct symbol symbol;
};

struct kernel_row {
    struct entry entry;
    struct kernel_key {
        const void *module;
        const char *name; /* interned */
    } key;
    const struct kernel *kernel;
};

struct fat_binary {
    struct entry entry;
    const void *module;
    const char *image;
    bool is_read;
};

static struct table symbols, kernels, fat_binaries;

void hip_add_symbol(const void *handle, struct symbol symbol)
{
    SCOPED_LOCK;
    struct symbol_row *row = table_obtain(&symbols, &handle, sizeof handle, sizeof *row);
    if (row)
        row->symbol = symbol;
}

struct symbol hip_find_symbol(const void *handle)
{
    SCOPED_LOCK;
    const struct symbol_row *row = table_find(&symbols, &handle, sizeof handle);
    return row ? row->symbol : (struct symbol){0};
}

static void add_kernel(void *module, const struct kernel *kernel)
{
    SCOPED_LOCK;
    struct kernel_key key = {module, kernel->name};
    struct kernel_row *row = table_obtain(&kernels, &key, sizeof key, sizeof *row);
    if (row)
        row->kernel = kernel;
}

static const struct kernel *find_kernel(struct symbol symbol)
{
    SCOPED_LOCK;
    struct kernel_key key = {symbol.module, intern_name(symbol.name)};
    const struct kernel_row *row = table_find(&kernels, &key, sizeof key);
    return row ? row->kernel : NULL;
}

void hip_read_module(const void *module, const char *image, size_t size)
{
    ASSERT_UNLOCKED();
    int device = 0;
    RUNTIME(hipGetDevice)(&device);
    metadata_visit_kernels(image, size, hip_architecture(device).name, add_kernel, (void *)module);
}

void hip_add_fat_binary(const void *module, const char *image)
{
    SCOPED_LOCK;
    struct fat_binary *binary = table_obtain(&fat_binaries, &module, sizeof module, sizeof *binary);
    if (binary && image)
        binary->image = image;
}

static const char *unread_image(const void *module)
{
    SCOPED_LOCK;
    const struct fat_binary *binary = table_find(&fat_binaries, &module, sizeof module);
    return binary && !binary->is_read ? binary->image : NULL;
}

static void mark_as_read(const void *module)
{
    SCOPED_LOCK;
    struct fat_binary *binary = table_find(&fat_binaries, &module, sizeof module);
    if (binary)
        binary->is_read = true;
}

void hip_read_fat_binary(const void *module)
{
    const char *image = unread_image(module);
    if (image) {
        hip_read_module(module, image, SIZE_MAX);
        mark_as_read(module);
    }
}

const struct kernel *hip_kernel(const void *function)
{
    const struct kernel *kernel = kernel_behind_handle((uintptr_t)function);
    if (kernel)
        return kernel;
    struct symbol symbol = hip_find_symbol(function);
    hip_read_fat_binary(symbol.module);
    kernel = find_kernel(symbol);
    if (!kernel)
        kernel = kernel_described((struct kernel){.name = symbol.name}, NULL, 0);
    kernel_handle_resolved((uintptr_t)function, kernel);
    return kernel;
}

void hip_forget_module(const void *module)
{
    SCOPED_LOCK;
    struct fat_binary *binary = table_find(&fat_binaries, &module, sizeof module);
    /*
     * A fat binary's symbols stay until a later registration replaces them, since a search for
     * them at each unregistration would slow every exit.
     */
    if (!binary) {
        TABLE_FOR_EACH(struct symbol_row, row, &symbols) {
            if (row->symbol.module == module)
                table_remove(&symbols, row, sizeof *row);
        }
    }
    if (!binary || binary->is_read) {
        TABLE_FOR_EACH(struct kernel_row, row, &kernels) {
            if (row->key.module == module)
                table_remove(&kernels, row, sizeof *row);
        }
    }
    if (binary)
        table_remove(&fat_binaries, binary, sizeof *binary);
}
