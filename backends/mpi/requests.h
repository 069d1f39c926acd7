/* The exchanges that requests stand for. */
#pragma once

#include "backends/mpi/exchanges.h"

/* `handle` is where the call has put the request. A persistent one has yet to be started. */
void requests_add(const void *handle, const struct exchange *exchange, bool is_persistent);
