/* Works out which bytes a message covers, and tells the core. */
#include "backends/mpi/exchanges.h"

#include "core/events/events.h"
#include "core/interface/copy_geometry.h"

/* A message that uses `count` of the elements from `first` up to, but not including, `end`. */
static struct message message_over(const void *buffer, int64_t first, int64_t end, int64_t count,
                                   mpi_handle handle)
{
    struct mpi_type type = count > 0 ? mpi_type_of(handle) : (struct mpi_type){0};
    if (!type.size)
        return (struct message){0};
    size_t step = type.extent < 0 ? -(size_t)type.extent : (size_t)type.extent;
    int64_t lowest = type.extent < 0 ? end - 1 : first;
    uintptr_t start = (uintptr_t)buffer + type.first + (uintptr_t)lowest * type.extent;
    return (struct message){.start = start,
                            .size = multiply_add(end - first - 1, step, type.length),
                            .bytes = multiply_add(count, type.size, 0),
                            .is_displaced = type.first};
}

struct message message_of(const void *buffer, int64_t count, mpi_handle type)
{
    return message_over(buffer, 0, count, count, type);
}

struct message message_of_parts(const void *buffer, const int *counts, const int *displacements,
                                int ranks, mpi_handle type)
{
    int64_t first = INT64_MAX, end = INT64_MIN, count = 0;
    for (int i = 0; counts && displacements && i < ranks; i++) {
        if (counts[i] <= 0)
            continue;
        first = displacements[i] < first ? displacements[i] : first;
        int64_t part_end = (int64_t)displacements[i] + counts[i];
        end = part_end > end ? part_end : end;
        count += counts[i];
    }
    return message_over(buffer, first, end, count, type);
}

/* A tool in front of the MPI library may stage device memory, so only direct calls are blamed. */
static struct pending_message *begin(struct call *call, struct message *message, const void *real)
{
    struct allocation_facts facts;
    message->needs_host_access = message->bytes && query_live_block(message->start, &facts) &&
                                 facts.place.space == SPACE_DEVICE &&
                                 mpi_denies_memory_of(facts.backend) && mpi_owns(real);
    return message_begin(call, message);
}

void exchange_begin(struct call *call, struct exchange *exchange, const void *real)
{
    exchange->received.is_receive = true;
    exchange->received.is_of_collective = !exchange->has_status;
    exchange->sending = begin(call, &exchange->sent, real);
    exchange->receiving = begin(call, &exchange->received, real);
}

static void end(struct exchange *exchange, size_t sent, size_t received, bool is_complete)
{
    message_end(exchange->sending, sent, is_complete);
    message_end(exchange->receiving, received, is_complete);
    exchange->sending = exchange->receiving = NULL;
}

void exchange_complete(struct exchange *exchange, const void *status)
{
    bool asks = status && exchange->has_status && exchange->receiving;
    end(exchange, SIZE_MAX, asks ? mpi_bytes_received(status) : SIZE_MAX, true);
}

void exchange_abandon(struct exchange *exchange, bool goes_on)
{
    end(exchange, goes_on ? SIZE_MAX : 0, goes_on ? SIZE_MAX : 0, false);
}
