/*
 * A tensor is often gone, and its memory reused, before the host next waits for the GPU. So its red
 * zone is copied out in the order of its stream, into a ring of pinned slots, and judged whenever
 * it has arrived there. Each slot is first filled with UNFILLED, which shows a copy that has not
 * arrived.
 *
 * A copy costs as much as a launch, so a zone is read only if a suspect was given the tensor: a
 * kernel that has no rules in operands.txt. It is read when the tensor is freed, or at exit. It is
 * also read right after the 1st, 2nd, 4th, 8th ... launch from one site with a tensor of that size,
 * which names the guilty launch for certain, and covers tensors that live for long.
 */
#include "core/checks/access/tensor_zones.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/memo.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/base/rounding.h"
#include "core/base/tracking.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/innermost.h"
#include "core/model/launch_targets.h"
#include "core/model/order.h"
#include "core/model/suballocations.h"
#include "core/queries/host_bytes.h"
#include "core/queries/tensor_streams.h"

#include <stdatomic.h>
#include <string.h>

enum { SLOTS = 2048, SLOT_SIZE = 512, UNFILLED = 0xa7, MOST_DUE = 16, SITE_COUNTS = 8192 };

struct reading {
    struct block tensor; /* a copy */
    struct zone_notes notes;
    struct span zone; /* whole words, so it may begin with the tensor's last bytes */
    moment_t moment;  /* 0 until the copy has been queued */
    bool has_failed;
};

static PER_PROCESS struct {
    struct reading *readings;
    char (*slots)[SLOT_SIZE];
    uint64_t oldest, next; /* indices into the ring, modulo SLOTS */
    serial_t last_reported;
    uint32_t site_counts[SITE_COUNTS];
} ring;
static PER_PROCESS atomic_bool is_pinned;
/* The runtime whose tensors have had suspects, or NULL. */
static PER_PROCESS _Atomic(const struct backend *) user;

static PER_THREAD uintptr_t due[MOST_DUE];
static PER_THREAD size_t due_count;

static bool is_sampled(const struct work *launch, const struct block *tensor)
{
    uint64_t key =
        memo_mix(memo_mix((uintptr_t)launch->stack, (uintptr_t)launch->kernel), tensor->range.size);
    uint32_t count = ++ring.site_counts[(key >> 32) % SITE_COUNTS];
    return options.fence || is_power_of_two(count);
}

void tensor_zones_note_launch_locked(const struct call *call, const struct work *launch,
                                     const struct kernel *kernel,
                                     const struct launch_targets *targets)
{
    ASSERT_LOCKED();
    if (!FEATURE_IS_ON(red_zones) || call->is_replay || (kernel && kernel->rules))
        return;
    due_count = 0;
    for (uint32_t i = 0; i < targets->count; i++) {
        struct block *tensor = targets->items[i].block;
        if (!tensor || !tensor->has_zone || !block_has(tensor, TRAIT_CACHED) || !tensor->activity ||
            tensor->activity->zone.suspect.moment == launch->moment)
            continue;
        user = call->backend;
        tensor->activity->zone.suspect = *launch;
        tensor->activity->zone.suspects++;
        if (due_count < MOST_DUE && order_is_of_stream(launch->moment, tensor->stream) &&
            is_sampled(launch, tensor))
            due[due_count++] = tensor->range.start;
    }
}

COLD static void report(const struct reading *reading, uintptr_t changed)
{
    struct block *live = suballocation_live_at(reading->tensor.range.start);
    if (live && live->serial == reading->tensor.serial)
        live->has_zone = false;
    if (ring.last_reported == reading->tensor.serial)
        return;
    ring.last_reported = reading->tensor.serial;
    struct finding finding =
        finding_in_work(&reading->notes.suspect, REASON_OUT_OF_BOUNDS_CHANGED, &reading->tensor);
    if (reading->notes.suspects > 1)
        finding_add_detail(&finding, DETAIL_NUMBER("rivals", reading->notes.suspects - 1));
    finding_add_detail(&finding,
                       DETAIL_NUMBER("behind", changed - range_end(&reading->tensor.range)));
    findings_add(&finding);
}

static bool has_arrived(const struct reading *reading, const char *slot)
{
    const uint64_t unfilled = UINT64_MAX / 0xff * UNFILLED;
    for (size_t at = 0; at < reading->zone.end - reading->zone.start; at += sizeof unfilled)
        if (*(const volatile uint64_t *)(slot + at) == unfilled)
            return order_is_finished(reading->moment);
    return true;
}

void tensor_zones_judge_locked(void)
{
    ASSERT_LOCKED();
    for (; ring.oldest < ring.next; ring.oldest++) {
        const struct reading *reading = &ring.readings[ring.oldest % SLOTS];
        const char *slot = ring.slots[ring.oldest % SLOTS];
        if (reading->has_failed)
            continue;
        if (!reading->moment || !has_arrived(reading, slot))
            return;
        uintptr_t end = range_end(&reading->tensor.range);
        size_t size = reading->zone.end - end;
        size_t intact = poison_length(slot + (end - reading->zone.start), size, end);
        if (intact < size)
            report(reading, end + intact);
    }
}

static bool has_room(void)
{
    if (!ring.readings)
        ring.readings = arena_allocate(SLOTS * sizeof *ring.readings);
    if (!ring.slots)
        ring.slots = arena_allocate(SLOTS * sizeof *ring.slots); /* a mapping of its own */
    if (ring.next - ring.oldest == SLOTS)
        tensor_zones_judge_locked();
    if (ring.next - ring.oldest == SLOTS)
        tracking_notice("the GPU lagged far behind, so some tensors' red zones were not read");
    return ring.readings && ring.slots && ring.next - ring.oldest < SLOTS;
}

static bool is_due(const struct block *tensor)
{
    return tensor && tensor->has_zone && tensor->activity && tensor->activity->zone.suspects;
}

/* Takes a slot for the tensor at the address. NULL if its zone need not or cannot be read. */
static struct reading *begin_reading(uintptr_t address, struct stream_of_tensor *stream)
{
    SCOPED_LOCK;
    struct block *tensor = allocation_at(address);
    if (!is_due(tensor) || !tensor_stream_find(tensor, stream) || !has_room())
        return NULL;
    uintptr_t end = range_end(&tensor->range), start = round_down(end, sizeof(uint64_t));
    size_t size = round_down(end + tensor->padding - start, sizeof(uint64_t));
    size_t index = ring.next++ % SLOTS;
    ring.readings[index] =
        (struct reading){.tensor = *tensor,
                         .notes = tensor->activity->zone,
                         .zone = {start, start + (size < SLOT_SIZE ? size : SLOT_SIZE)}};
    memset(ring.slots[index], UNFILLED, SLOT_SIZE);
    tensor->activity->zone.suspects = 0;
    return &ring.readings[index];
}

static void read_zone(struct call *call, uintptr_t address, bool waits)
{
    struct stream_of_tensor stream;
    struct reading *reading = begin_reading(address, &stream);
    if (!reading)
        return;
    const struct device_ops *ops = stream.backend->device_ops;
    struct device_span span = {.start = reading->zone.start,
                               .size = reading->zone.end - reading->zone.start,
                               .context = reading->tensor.ownership.context};
    char *slot = ring.slots[reading - ring.readings];
    struct call own = *call; /* the call's stream and moment must stay the program's */
    bool is_queued = tensor_stream_enter(&own, stream) || waits;
    if (is_queued && !waits && !atomic_exchange(&is_pinned, true))
        ops->pin(&own, ring.slots, SLOTS * sizeof *ring.slots);
    is_queued = is_queued && (waits ? ops->read : ops->fetch)(&own, span, slot);
    SCOPED_LOCK;
    order_enqueue(&own);
    reading->moment = own.moment;
    reading->has_failed = !is_queued;
    tensor_zones_judge_locked();
}

void tensor_zones_after_launch(struct call *call)
{
    ASSERT_UNLOCKED();
    while (user && due_count)
        read_zone(call, due[--due_count], false);
}

void tensor_zones_before_free(struct call *call, uintptr_t address)
{
    ASSERT_UNLOCKED();
    if (user)
        read_zone(call, address, false);
}

/* The next tensor from this address on that is due, and whose poison is sure to have arrived. */
static uintptr_t next_due(uintptr_t address)
{
    SCOPED_LOCK;
    const struct block *each = suballocation_from(address);
    while (each && (each->freed || !is_due(each) || !order_is_finished(each->born)))
        each = suballocation_from(range_end(&each->range));
    return each ? each->range.start : 0;
}

void tensor_zones_read_remaining(struct call *call)
{
    ASSERT_UNLOCKED();
    for (uintptr_t address = 0; (address = next_due(address + 1));)
        read_zone(call, address, true);
}

bool tensor_zones_have_work(const struct backend *backend)
{
    return backend == user;
}
