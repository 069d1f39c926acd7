/* The MPI back end's table, and what each of its hooks does first. */
#include "backends/mpi/hooks.h"

const struct backend mpi_backend = {.name = "mpi"};

bool mpi_hook_begin(struct call *call)
{
    if (!message_call_begin())
        return false;
    call->api += *call->api == 'P'; /* findings name PMPI_Send as MPI_Send */
    if (mpi_is_known())
        return true;
    message_call_end();
    return false;
}
