/* What one MPI call sends and receives, from its start to its completion. */
#pragma once

#include "backends/mpi/library.h"
#include "core/interface/call.h"
#include "core/interface/messages.h"

struct exchange {
    struct message sent, received; /* either may be empty */
    bool has_status;               /* which tells how much was received */
    struct pending_message *sending, *receiving;
};

/* `count` elements of the type. */
struct message message_of(const void *buffer, int64_t count, mpi_handle type);
/* So many elements for each of the ranks, from displacements that count in elements too. */
struct message message_of_parts(const void *buffer, const int *counts, const int *displacements,
                                int ranks, mpi_handle type);

/* `real` is the function that will carry it out. */
void exchange_begin(struct call *call, struct exchange *exchange, const void *real);
/* The status may be NULL. */
void exchange_complete(struct exchange *exchange, const void *status);
/* The call has failed or, if the exchange goes on, the program will never wait for it. */
void exchange_abandon(struct exchange *exchange, bool goes_on);
