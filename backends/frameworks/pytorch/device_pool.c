/*
 * Tells the core of each tensor in PyTorch's device memory.
 *
 * A request for memory passes through a wrapper, which knows the exact size. Further in, the
 * allocator reports the block that it has chosen. The report is kept for the wrapper, which tells
 * the core once the allocator has let go of its lock. A report that no wrapper awaits is passed on
 * with the block's size. A free is passed on at once, under the allocator's lock, since another
 * thread could otherwise be given the address first.
 *
 * The allocator throws when memory runs out, and C runs no clean-ups then. So no call is open, and
 * no lock is held, while one of its methods runs.
 */
#include "backends/frameworks/pytorch/device_pool.h"

#include "backends/common/annotations.h"
#include "backends/frameworks/pytorch/private_pools.h"
#include "backends/frameworks/pytorch/strict_requests.h"
#include "backends/frameworks/pytorch/vtables.h"
#include "core/base/compiler.h"
#include "core/events/events.h"

static const struct pool pool = {.name = "PyTorch", .holds_tensors = true};
static const char api[] = "PyTorch's allocator";

static struct torch_release torch;
static c10_allocate *real_allocate;
static void *(*real_raw_alloc)(void *allocator, size_t size);
static void *(*real_raw_alloc_with_stream)(void *allocator, size_t size, void *stream);

/* A block that the allocator has reported. */
struct grant {
    struct range range;
    int device;
};
static PER_THREAD struct grant last_grant;
static PER_THREAD bool awaits_grant;

static void await_grant(void)
{
    last_grant.range.start = 0;
    awaits_grant = true;
}

/* There is none for an empty tensor, or while the program has switched the pool off. */
static bool was_granted(const void *address)
{
    awaits_grant = false;
    return address && (uintptr_t)address == last_grant.range.start;
}

/* CUDA and HIP number their two default streams as the core does. */
static uintptr_t stream_of(void *handle)
{
    return handle ? (uintptr_t)handle : STREAM_LEGACY;
}

static uintptr_t current_stream(int device)
{
    struct c10_stream stream = torch.current_stream((int8_t)device);
    return stream_of(torch.stream_handle(&stream));
}

static void announce(struct grant grant, size_t size, size_t padding, uintptr_t stream,
                     bool is_private)
{
    IN_ANNOTATION(api)
    {
        call.device = grant.device;
        call.stream = stream;
        call.captured = capture_is_open();
        suballocation_made(&call, &(struct suballocation){.pool = &pool,
                                                          .address = grant.range.start,
                                                          .size = size,
                                                          .rounded = grant.range.size,
                                                          .padding = padding,
                                                          .stream = stream,
                                                          .is_private = is_private});
    }
}

static void announce_last_grant(size_t size, size_t padding, uintptr_t stream)
{
    announce(last_grant, size, padding, stream, private_pool_may_serve(stream));
}

/* What strict mode adds to a request on the current device. */
static size_t padding_for(size_t size)
{
    if (!size || size > SIZE_MAX / 2 || !calls_need_device())
        return 0;
    struct c10_stream stream = torch.current_stream(C10_CURRENT_DEVICE);
    return strict_request_padding(stream_of(torch.stream_handle(&stream)));
}

static struct c10_data_ptr allocate(void *allocator, size_t size)
{
    size_t padding = padding_for(size);
    for (int attempt = 1;; attempt++) {
        await_grant();
        struct c10_data_ptr memory = real_allocate(allocator, size + padding);
        if (!was_granted(memory.data))
            return memory;
        uintptr_t stream = current_stream(last_grant.device);
        if (!strict_request_withholds(&memory, last_grant.range, stream, attempt)) {
            announce_last_grant(size, padding, stream);
            return memory;
        }
    }
}

static void *raw_alloc(void *allocator, size_t size)
{
    size_t padding = padding_for(size);
    await_grant();
    void *address = real_raw_alloc(allocator, size + padding);
    if (was_granted(address))
        announce_last_grant(size, padding, current_stream(last_grant.device));
    return address;
}

static void *raw_alloc_with_stream(void *allocator, size_t size, void *stream)
{
    size_t padding = padding_for(size);
    await_grant();
    void *address = real_raw_alloc_with_stream(allocator, size + padding, stream);
    if (was_granted(address))
        announce_last_grant(size, padding, stream_of(stream));
    return address;
}

bool device_pool_wrap(const struct torch_release *release)
{
    static struct vtable table;
    const struct torch_slots *slots = &release->slots;
    if (slots->allocate == NO_SLOT || !release->current_stream || !release->stream_handle)
        return false;
    torch = *release;
    vtable_copy(&table, torch.device_allocator);
    real_allocate = vtable_replace(&table, slots->allocate, allocate);
    real_raw_alloc = vtable_replace(&table, slots->raw_alloc, raw_alloc);
    real_raw_alloc_with_stream =
        vtable_replace(&table, slots->raw_alloc_with_stream, raw_alloc_with_stream);
    private_pools_wrap(&table, slots);
    strict_requests_wrap(&table, slots);
    vtable_install(&table, torch.device_allocator);
    return true;
}

void device_pool_handed_out(uintptr_t address, size_t size, int device)
{
    struct grant grant = {.range = {.start = address, .size = size}, .device = device};
    if (awaits_grant) {
        awaits_grant = false;
        last_grant = grant;
        return;
    }
    uintptr_t likely_stream = real_allocate ? current_stream(device) : 0;
    announce(grant, size, 0, 0, private_pool_may_serve(likely_stream));
}

void device_pool_took_back(uintptr_t address, int device)
{
    IN_ANNOTATION(api)
    {
        call.device = device;
        suballocation_freed(&call, &pool, address);
    }
}

void device_pool_ran_out(size_t size, int device)
{
    awaits_grant = false;
    IN_ANNOTATION(api)
    {
        call.device = device;
        pool_ran_out(&call, &(struct shortage){.pool = &pool,
                                               .place = place_of(SPACE_DEVICE, device),
                                               .size = size});
    }
}
