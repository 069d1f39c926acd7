/* What one MPI call sends and receives, from its start to its completion. */
#pragma once

#include "backends/mpi/library.h"
#include "core/interface/call.h"
#include "core/interface/messages.h"

struct exchange {
    struct message sent, received; /* either may be empty */
    bool has_status;               /* the call's MPI_Status tells how much was received */
    struct pending_message *sending, *receiving;
};

/* `count` elements of the type. */
struct message message_of(const void *buffer, int64_t count, mpi_handle type);
/* Each rank's part has counts[i] elements, and begins displacements[i] elements into the buffer. */
struct message message_of_parts(const void *buffer, const int *counts, const int *displacements,
                                int ranks, mpi_handle type);

/* `real` is the MPI function that the hook is about to call. */
void exchange_begin(struct call *call, struct exchange *exchange, const void *real);
/* The status may be NULL. */
void exchange_complete(struct exchange *exchange, const void *status);
/* The call has failed or, with `goes_on`, the program will never wait for the exchange. */
void exchange_abandon(struct exchange *exchange, bool goes_on);
