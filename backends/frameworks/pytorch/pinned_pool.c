/*
 * Tells the core of each tensor in PyTorch's pinned memory. This allocator reports nothing, so a
 * free is seen by replacing the tensor's deleter, which it never compares with its own. The deleter
 * is given only the allocator's record of the block, so a table leads from that to the address.
 */
#include "backends/frameworks/pytorch/pinned_pool.h"

#include "backends/common/annotations.h"
#include "backends/frameworks/pytorch/vtables.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/events/events.h"

#include <stdatomic.h>

struct tensor {
    struct entry entry;
    void *context;
    uintptr_t address;
};

static const struct pool pool = {.name = "PyTorch pinned", .holds_tensors = true};
static const char api[] = "PyTorch's pinned allocator";

static c10_allocate *real_allocate;
static _Atomic(c10_deleter *) real_deleter;
static PER_PROCESS struct table tensors;

static bool remember(const struct c10_data_ptr *memory)
{
    SCOPED_LOCK;
    struct tensor *tensor =
        table_obtain(&tensors, &memory->context, sizeof memory->context, sizeof *tensor);
    if (tensor)
        tensor->address = (uintptr_t)memory->data;
    return tensor;
}

/* Returns the tensor's address, or 0 if it was made before a fork. */
static uintptr_t forget(void *context)
{
    SCOPED_LOCK;
    struct tensor *tensor = table_find(&tensors, &context, sizeof context);
    uintptr_t address = tensor ? tensor->address : 0;
    if (tensor)
        table_remove(&tensors, tensor, sizeof *tensor);
    return address;
}

static void announce_free(void *context)
{
    IN_ANNOTATION(api)
    {
        uintptr_t address = forget(context);
        if (address)
            suballocation_freed(&call, &pool, address);
    }
}

static void delete_tensor(void *context)
{
    announce_free(context);
    (*real_deleter)(context);
}

static bool announce(const struct c10_data_ptr *memory, size_t size)
{
    IN_ANNOTATION(api)
    {
        if (!remember(memory))
            return false;
        call.captured = capture_is_open();
        suballocation_made(&call, &(struct suballocation){.pool = &pool,
                                                          .address = (uintptr_t)memory->data,
                                                          .size = size,
                                                          .is_private = call.captured});
        return true;
    }
    return false;
}

static bool is_the_usual_deleter(c10_deleter *deleter)
{
    c10_deleter *usual = NULL;
    return atomic_compare_exchange_strong(&real_deleter, &usual, deleter) || usual == deleter;
}

static struct c10_data_ptr allocate(void *allocator, size_t size)
{
    struct c10_data_ptr memory = real_allocate(allocator, size);
    if (memory.data && memory.context && is_the_usual_deleter(memory.deleter) &&
        announce(&memory, size))
        memory.deleter = delete_tensor;
    return memory;
}

bool pinned_pool_wrap(const struct torch_release *release)
{
    static struct vtable table;
    if (release->slots.allocate == NO_SLOT ||
        !vtable_class_has(release->pinned_allocator, "HostAllocator"))
        return false;
    vtable_copy(&table, release->pinned_allocator);
    real_allocate = vtable_replace(&table, release->slots.allocate, allocate);
    vtable_install(&table, release->pinned_allocator);
    return true;
}
