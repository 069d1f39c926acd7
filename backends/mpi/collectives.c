/*
 * Hooks on MPI's collectives. An argument that does not matter on this rank may hold anything, so
 * it is never looked at.
 */
#include "backends/mpi/hooks.h"
#include "backends/mpi/requests.h"

static const struct message nothing;

static bool is_in_place(const void *buffer)
{
    return buffer == mpi_abi.in_place;
}

static struct message unless_in_place(const void *buffer, int64_t count, mpi_handle type)
{
    return is_in_place(buffer) ? nothing : message_of(buffer, count, type);
}

static struct exchange both(struct message sent, struct message received)
{
    return (struct exchange){.sent = sent, .received = received};
}

#define FROM (const void *, from), (int, from_count), (mpi_handle, from_type)
#define TO (void *, to), (int, to_count), (mpi_handle, to_type)
#define FROM_PARTS                                                                \
    (const void *, from), (const int *, from_counts), (const int *, from_places), \
        (mpi_handle, from_type)
#define TO_PARTS \
    (void *, to), (const int *, to_counts), (const int *, to_places), (mpi_handle, to_type)
#define OPERANDS(counts) \
    (const void *, from), (void *, to), counts, (mpi_handle, type), (mpi_handle, operation)
#define ONE_COUNT (int, count)
#define ALL_COUNTS (const int *, counts)
#define ROOT (int, root)

/* On an intercommunicator the arguments have other meanings, so the buffers are not followed. */
static struct exchange between_groups(const void *from, const void *to)
{
    message_passes_unseen((uintptr_t)from);
    message_passes_unseen((uintptr_t)to);
    return both(nothing, nothing);
}

#define DESCRIPTION(name, ...)                                             \
    (__extension__({                                                       \
        struct mpi_group group = mpi_group_of(communicator);               \
        !group.size      ? both(nothing, nothing)                          \
        : group.is_inter ? between_groups(FIRST_BUFFER, to)                \
                         : describe_##name(group, ARGUMENTS(__VA_ARGS__)); \
    }))

/*
 * Hooks a collective and its nonblocking form. The body that follows the macro returns what this
 * rank sends and receives.
 */
#define COLLECTIVE(name, starting_name, ...)                                                  \
    static struct exchange describe_##name(struct mpi_group group, PARAMETERS(__VA_ARGS__));  \
    MPI_HOOK(name, __VA_ARGS__, (mpi_handle, communicator))                                   \
    {                                                                                         \
        return FORWARD_EXCHANGE(DESCRIPTION(name, __VA_ARGS__), NULL, ARGUMENTS(__VA_ARGS__), \
                                communicator);                                                \
    }                                                                                         \
    MPI_STARTING_HOOK(starting_name, DESCRIPTION(name, __VA_ARGS__), __VA_ARGS__,             \
                      (mpi_handle, communicator))                                             \
    static struct exchange describe_##name(struct mpi_group group, PARAMETERS(__VA_ARGS__))

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define FIRST_BUFFER to
COLLECTIVE(Bcast, Ibcast, TO, ROOT)
{
    struct message message = message_of(to, to_count, to_type);
    return group.rank == root ? both(message, nothing) : both(nothing, message);
}
#undef FIRST_BUFFER
#define FIRST_BUFFER from

static struct exchange reduction(const void *from, const void *to, int64_t sent, int64_t received,
                                 mpi_handle type)
{
    return both(message_of(is_in_place(from) ? to : from, sent, type),
                message_of(to, received, type));
}

COLLECTIVE(Reduce, Ireduce, OPERANDS(ONE_COUNT), ROOT)
{
    return reduction(from, to, count, group.rank == root ? count : 0, type);
}

COLLECTIVE(Allreduce, Iallreduce, OPERANDS(ONE_COUNT))
{
    return reduction(from, to, count, count, type);
}

COLLECTIVE(Scan, Iscan, OPERANDS(ONE_COUNT))
{
    return reduction(from, to, count, count, type);
}

COLLECTIVE(Exscan, Iexscan, OPERANDS(ONE_COUNT))
{
    return reduction(from, to, count, group.rank ? count : 0, type);
}

COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, OPERANDS(ONE_COUNT))
{
    return reduction(from, to, (int64_t)count * group.size, count, type);
}

COLLECTIVE(Reduce_scatter, Ireduce_scatter, OPERANDS(ALL_COUNTS))
{
    int64_t total = 0;
    for (int i = 0; counts && i < group.size; i++)
        total += counts[i];
    return reduction(from, to, total, counts ? counts[group.rank] : 0, type);
}

COLLECTIVE(Gather, Igather, FROM, TO, ROOT)
{
    return both(unless_in_place(from, from_count, from_type),
                message_of(to, group.rank == root ? (int64_t)to_count * group.size : 0, to_type));
}

COLLECTIVE(Gatherv, Igatherv, FROM, TO_PARTS, ROOT)
{
    return both(
        unless_in_place(from, from_count, from_type),
        message_of_parts(to, to_counts, to_places, group.rank == root ? group.size : 0, to_type));
}

COLLECTIVE(Scatter, Iscatter, FROM, TO, ROOT)
{
    return both(
        message_of(from, group.rank == root ? (int64_t)from_count * group.size : 0, from_type),
        unless_in_place(to, to_count, to_type));
}

COLLECTIVE(Scatterv, Iscatterv, FROM_PARTS, TO, ROOT)
{
    return both(message_of_parts(from, from_counts, from_places,
                                 group.rank == root ? group.size : 0, from_type),
                unless_in_place(to, to_count, to_type));
}

COLLECTIVE(Allgather, Iallgather, FROM, TO)
{
    return both(unless_in_place(from, from_count, from_type),
                message_of(to, (int64_t)to_count * group.size, to_type));
}

COLLECTIVE(Allgatherv, Iallgatherv, FROM, TO_PARTS)
{
    return both(unless_in_place(from, from_count, from_type),
                message_of_parts(to, to_counts, to_places, group.size, to_type));
}

COLLECTIVE(Alltoall, Ialltoall, FROM, TO)
{
    struct message received = message_of(to, (int64_t)to_count * group.size, to_type);
    return both(is_in_place(from) ? received
                                  : message_of(from, (int64_t)from_count * group.size, from_type),
                received);
}

COLLECTIVE(Alltoallv, Ialltoallv, FROM_PARTS, TO_PARTS)
{
    struct message received = message_of_parts(to, to_counts, to_places, group.size, to_type);
    return both(is_in_place(from)
                    ? received
                    : message_of_parts(from, from_counts, from_places, group.size, from_type),
                received);
}
