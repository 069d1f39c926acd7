/* Hooks on OpenMP's device memory routines, which both runtimes export under the same names. */
#include "backends/openmp/hooks.h"
#include "backends/openmp/presence.h"

#define OUTCOME(result) ((result) == 0 ? OUTCOME_DONE : OUTCOME_REFUSED)

/* Only omp_target_alloc's blocks may be padded, since the core frees with omp_target_free. */
#define MEMORY_HOOKS(allocator, deallocator, block_kind, space, may_pad)                      \
    OPENMP_HOOK(void *, NULL, allocator, (size_t, size), (int, device))                       \
    {                                                                                         \
        call->device = openmp_device(device);                                                 \
        if (call->device == NO_DEVICE || !size)                                               \
            return FORWARD(size, device);                                                     \
        struct allocation allocation = {.kind = block_kind,                                   \
                                        .place = place_of(space, call->device),               \
                                        .size = size,                                         \
                                        .context = OPENMP_CONTEXT};                           \
        enum outcome outcome = OUTCOME_DONE;                                                  \
        while (allocation_next_attempt(call, &allocation, outcome, may_pad ? &size : NULL)) { \
            allocation.address = (uintptr_t)FORWARD(size, device);                            \
            outcome = allocation.address ? OUTCOME_DONE : OUTCOME_NO_MEMORY;                  \
        }                                                                                     \
        SCOPED_PRESENCE_LOCK; /* a mapping that has just freed this memory may be ending */   \
        allocation_made(call, &allocation, outcome);                                          \
        return (void *)allocation.address;                                                    \
    }                                                                                         \
    OPENMP_HOOK(void, 0, deallocator, (void *, address), (int, device))                       \
    {                                                                                         \
        struct release release = release_of(call, address, device, block_kind, space);        \
        release_begin(call, &release);                                                        \
        if (!release.is_taken_over)                                                           \
            FORWARD_VOID(address, device);                                                    \
        release_end(call, &release, release.is_refused ? OUTCOME_REFUSED : OUTCOME_DONE);     \
    }

/* On the host device these routines are malloc and free, which are not ours to check. */
static struct release release_of(struct call *call, const void *address, int device,
                                 enum allocation_kind kind, enum space space)
{
    call->device = openmp_device(device);
    call->is_free = true;
    bool is_ours = call->device != NO_DEVICE || query_live_block((uintptr_t)address, NULL);
    return (struct release){.address = is_ours ? (uintptr_t)address : 0,
                            .accepts = ACCEPTS(kind),
                            .names_device = space == SPACE_DEVICE};
}

MEMORY_HOOKS(omp_target_alloc, omp_target_free, BLOCK_DEVICE, SPACE_DEVICE, true)
MEMORY_HOOKS(llvm_omp_target_alloc_device, llvm_omp_target_free_device, BLOCK_DEVICE, SPACE_DEVICE,
             false)
MEMORY_HOOKS(llvm_omp_target_alloc_shared, llvm_omp_target_free_shared, BLOCK_DEVICE, SPACE_MANAGED,
             false)
MEMORY_HOOKS(llvm_omp_target_alloc_host, llvm_omp_target_free_host, BLOCK_PINNED, SPACE_PINNED,
             false)

static struct side side_on(int device, const void *address, size_t offset)
{
    return (struct side){.stated = openmp_device(device) == NO_DEVICE ? STATED_HOST : STATED_DEVICE,
                         .address = (uintptr_t)address,
                         .x = offset};
}

/* Dimensions run from the outermost. Past three, the outer ones count as slices side by side. */
static struct side rectangle_side(struct side side, size_t element, int count,
                                  const size_t *offsets, const size_t *dimensions)
{
    size_t first = 0;
    for (int i = 0; i < count; i++)
        first = first * dimensions[i] + offsets[i];
    return side_shifted(side, first * element, 0, 0, dimensions[count - 1] * element,
                        count > 1 ? dimensions[count - 2] : 1);
}

#define LINEAR                                                               \
    (void *, to), (const void *, from), (size_t, size), (size_t, to_offset), \
        (size_t, from_offset), (int, to_device), (int, from_device)
#define RECTANGLE                                                                                  \
    (void *, to), (const void *, from), (size_t, element), (int, count), (const size_t *, volume), \
        (const size_t *, to_offsets), (const size_t *, from_offsets),                              \
        (const size_t *, to_dimensions), (const size_t *, from_dimensions), (int, to_device),      \
        (int, from_device)

static struct copy describe_linear(PARAMETERS(LINEAR))
{
    return copy_linear(side_on(to_device, to, to_offset), side_on(from_device, from, from_offset),
                       size);
}

static struct copy describe_rectangle(PARAMETERS(RECTANGLE))
{
    /* Without addresses, the call asks how many dimensions there may be. */
    if (!to || !from || count < 1 || !volume || !to_offsets || !from_offsets || !to_dimensions ||
        !from_dimensions)
        return (struct copy){0};
    struct copy copy = {
        .to = rectangle_side(side_on(to_device, to, 0), element, count, to_offsets, to_dimensions),
        .from = rectangle_side(side_on(from_device, from, 0), element, count, from_offsets,
                               from_dimensions),
        .extent = {volume[count - 1] * element, count > 1 ? volume[count - 2] : 1, 1}};
    for (int i = 0; i < count - 2; i++)
        copy.extent.depth *= volume[i];
    return copy;
}

#define COPY_HOOK(name, asynchronous, description, ...)     \
    OPENMP_HOOK(int, -1, name, __VA_ARGS__)                 \
    {                                                       \
        struct copy copy = description;                     \
        copy.is_async = copy.is_deferred = asynchronous;    \
        return FORWARD_COPY(&copy, ARGUMENTS(__VA_ARGS__)); \
    }
#define COPIES(name, describe, ...)                                              \
    COPY_HOOK(name, false, describe(ARGUMENTS(__VA_ARGS__)), __VA_ARGS__)        \
    COPY_HOOK(name##_async, true, describe(ARGUMENTS(__VA_ARGS__)), __VA_ARGS__, \
              (int, dependence_count), (void *, dependences))

COPIES(omp_target_memcpy, describe_linear, LINEAR)
COPIES(omp_target_memcpy_rect, describe_rectangle, RECTANGLE)

#define MEMSET_HOOK(name, asynchronous, ...)                                                   \
    OPENMP_HOOK(void *, NULL, name, (void *, to), (int, value), (size_t, size), __VA_ARGS__)   \
    {                                                                                          \
        struct copy copy =                                                                     \
            copy_fill((uintptr_t)to, 0, openmp_device(device) == NO_DEVICE ? 0 : size, 1);     \
        copy.is_async = copy.is_deferred = asynchronous;                                       \
        return AROUND(copy_begin(call, &copy), copy_end(call, &copy, OUTCOME_DONE), to, value, \
                      size, ARGUMENTS(__VA_ARGS__));                                           \
    }

MEMSET_HOOK(omp_target_memset, false, (int, device))
MEMSET_HOOK(omp_target_memset_async, true, (int, device), (int, dependence_count),
            (void *, dependences))

OPENMP_HOOK(int, -1, omp_target_associate_ptr, (const void *, host), (const void *, address),
            (size_t, size), (size_t, offset), (int, device))
{
    int result = FORWARD(host, address, size, offset, device);
    if (result == 0 && openmp_device(device) != NO_DEVICE)
        presence_associate((uintptr_t)host, size, device, (uintptr_t)address + offset);
    return result;
}

OPENMP_HOOK(int, -1, omp_target_disassociate_ptr, (const void *, host), (int, device))
{
    int result = FORWARD(host, device);
    if (result == 0 && openmp_device(device) != NO_DEVICE)
        presence_disassociate((uintptr_t)host, device);
    return result;
}
