/* A user's own tool, on MPI's profiling interface. */
#include <mpi.h>
#include <stdio.h>

static int sends;

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm group)
{
    sends++;
    return PMPI_Send(buffer, count, type, peer, tag, group);
}

int MPI_Finalize(void)
{
    fprintf(stderr, "the tool saw %d sends\n", sends);
    return PMPI_Finalize();
}
