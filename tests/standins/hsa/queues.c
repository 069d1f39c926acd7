/* Queues. Packets are carried out when the doorbell rings, or later if they have to wait. */
#include "tests/standins/hsa/standin.h"
#include "tests/standins/kernels.h"

#include <hsa/amd_hsa_queue.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

union packet {
    _Atomic uint16_t header;
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
    hsa_amd_barrier_value_packet_t comparison;
};

struct queue {
    amd_queue_t shown;
    struct queue *older;
    _Atomic uint64_t read, written;
    pthread_mutex_t mutex;
};

static _Atomic(struct queue *) newest;

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
                              uint32_t private_size, uint32_t group_size, hsa_queue_t **made)
{
    struct queue *queue = aligned_alloc(_Alignof(struct queue), sizeof *queue);
    union packet *packets = aligned_alloc(sizeof *packets, size * sizeof *packets);
    for (uint32_t i = 0; i < size; i++)
        packets[i].header = HSA_PACKET_TYPE_INVALID;
    *queue = (struct queue){.shown.hsa_queue = {.base_address = packets,
                                                .doorbell_signal = signal_new(0),
                                                .size = size},
                            .older = newest};
    SIGNAL(queue->shown.hsa_queue.doorbell_signal)->rings = queue;
    while (!atomic_compare_exchange_weak(&newest, &queue->older, queue))
        continue;
    *made = &queue->shown.hsa_queue;
    return DONE;
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t *queue, uint64_t count)
{
    return atomic_fetch_add(&((struct queue *)queue)->written, count);
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *queue)
{
    return ((struct queue *)queue)->written;
}

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t *queue)
{
    return ((struct queue *)queue)->read;
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue)
{
    return hsa_queue_load_read_index_relaxed(queue);
}

static void dispatch(const hsa_kernel_dispatch_packet_t *packet)
{
    const char *name = loader_kernel_name(packet->kernel_object);
    const uint64_t *arguments = (const uint64_t *)memory_alias(packet->kernarg_address);
    struct gpu_view gpu = {memory_reach_in_kernel, loader_constant(packet->kernel_object)};
    if (!blit_run(name, arguments) && !kernels_run(name, arguments, gpu)) {
        fputs("Memory access fault by the stand-in GPU\n", stderr);
        abort(); /* as the real library does */
    }
}

static bool is_blocked(const union packet *packet, int type)
{
    const hsa_amd_barrier_value_packet_t *comparison = &packet->comparison;
    if (type == HSA_PACKET_TYPE_VENDOR_SPECIFIC && comparison->signal.handle)
        return !signal_meets(SIGNAL(comparison->signal)->value & comparison->mask, comparison->cond,
                             comparison->value);
    for (size_t i = 0; type == HSA_PACKET_TYPE_BARRIER_AND && i < 5; i++)
        if (packet->barrier.dep_signal[i].handle && SIGNAL(packet->barrier.dep_signal[i])->value)
            return true;
    return type == HSA_PACKET_TYPE_INVALID;
}

void queue_run(struct queue *queue)
{
    const hsa_queue_t *shown = &queue->shown.hsa_queue;
    pthread_mutex_lock(&queue->mutex);
    while (queue->read < queue->written) {
        union packet *packet = (union packet *)shown->base_address + queue->read % shown->size;
        int type = packet->header & 0xff;
        if (is_blocked(packet, type))
            break;
        if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH)
            dispatch(&packet->dispatch);
        hsa_signal_t done = packet->barrier.completion_signal; /* the same place in every packet */
        packet->header = HSA_PACKET_TYPE_INVALID;
        queue->read++;
        signal_complete(done);
    }
    pthread_mutex_unlock(&queue->mutex);
}

void queues_run_all(void)
{
    for (struct queue *queue = newest; queue; queue = queue->older)
        queue_run(queue);
}
