/* The work that scale.py runs over a real MPI library: one rank sends pinned memory to itself. */
#include "tests/bench/turns.h"

#include <cuda.h>
#include <mpi.h>

static void *make_block(void)
{
    void *block = NULL;
    cuMemHostAlloc(&block, 1024, 0);
    return block;
}

static void free_block(void *block)
{
    cuMemFreeHost(block);
}

static void message(long turn)
{
    char *block = *some_block(turn);
    MPI_Request request;
    MPI_Irecv(block, 64, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
    MPI_Send(block + 512, 64, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static const struct work works[] = {{"message", message, make_block, free_block}, {0}};
    MPI_Init(&argc, &argv);
    int status = take_turns(works, argc, argv);
    MPI_Finalize();
    return status;
}
