/* Hooks on MPI's sends and receives. */
#include "backends/mpi/hooks.h"
#include "backends/mpi/requests.h"

static struct message with_peer(const void *buffer, int count, mpi_handle type, int peer)
{
    return peer == mpi_abi.no_process ? (struct message){0} : message_of(buffer, count, type);
}

static struct exchange sending(struct message message)
{
    return (struct exchange){.sent = message};
}

static struct exchange exchanging(struct message sent, struct message received)
{
    return (struct exchange){.sent = sent, .received = received, .has_status = true};
}

static struct exchange receiving(struct message message)
{
    return exchanging((struct message){0}, message);
}

#define BUFFER (void *, buffer), (int, count), (mpi_handle, type)
#define ENVELOPE (int, peer), (int, tag), (mpi_handle, communicator)
#define MESSAGE with_peer(buffer, count, type, peer)

#define PERSISTENT_HOOK(name, description)                          \
    MPI_HOOK(name, BUFFER, ENVELOPE, (void *, request))             \
    {                                                               \
        struct exchange exchange = description;                     \
        int result = FORWARD(ARGUMENTS(BUFFER, ENVELOPE), request); \
        if (result == MPI_DONE)                                     \
            requests_add(request, &exchange, true);                 \
        return result;                                              \
    }

#define SEND_HOOKS(name, starting_name)                                               \
    MPI_HOOK(name, BUFFER, ENVELOPE)                                                  \
    {                                                                                 \
        return FORWARD_EXCHANGE(sending(MESSAGE), NULL, ARGUMENTS(BUFFER, ENVELOPE)); \
    }                                                                                 \
    MPI_STARTING_HOOK(starting_name, sending(MESSAGE), BUFFER, ENVELOPE)              \
    PERSISTENT_HOOK(name##_init, sending(MESSAGE))

SEND_HOOKS(Send, Isend)
SEND_HOOKS(Bsend, Ibsend)
SEND_HOOKS(Ssend, Issend)
SEND_HOOKS(Rsend, Irsend)

/* Only the status tells how much was received, so we pass one even if the program ignores it. */
#define RECEIVE_HOOK(name, description, ...)                                          \
    MPI_HOOK(name, __VA_ARGS__, (void *, status))                                     \
    {                                                                                 \
        _Alignas(size_t) char own_status[LARGEST_STATUS];                             \
        status = status == mpi_abi.no_status ? own_status : status;                   \
        return FORWARD_EXCHANGE(description, status, ARGUMENTS(__VA_ARGS__), status); \
    }
#define SOURCE (int, source), (int, source_tag), (mpi_handle, communicator)

RECEIVE_HOOK(Recv, receiving(MESSAGE), BUFFER, ENVELOPE)
MPI_STARTING_HOOK(Irecv, receiving(MESSAGE), BUFFER, ENVELOPE)
PERSISTENT_HOOK(Recv_init, receiving(MESSAGE))
RECEIVE_HOOK(Mrecv, receiving(message_of(buffer, count, type)), BUFFER, (void *, matched))
MPI_STARTING_HOOK(Imrecv, receiving(message_of(buffer, count, type)), BUFFER, (void *, matched))
RECEIVE_HOOK(Sendrecv, exchanging(MESSAGE, with_peer(target, target_count, target_type, source)),
             BUFFER, (int, peer), (int, tag), (void *, target), (int, target_count),
             (mpi_handle, target_type), SOURCE)
RECEIVE_HOOK(Sendrecv_replace, exchanging(MESSAGE, with_peer(buffer, count, type, source)), BUFFER,
             (int, peer), (int, tag), SOURCE)
