/* The exchanges that requests stand for. */
#pragma once

#include "backends/mpi/exchanges.h"

/* `handle` points to the new MPI_Request. A persistent request begins only at MPI_Start. */
void requests_add(const void *handle, const struct exchange *exchange, bool is_persistent);
