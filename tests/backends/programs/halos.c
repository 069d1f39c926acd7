/*
 * Two ranks exchange the halos of a mapped array, while a region works on its interior. The halos
 * are large, so that MPI has the kernel copy them. The argument names an update to leave out.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROW = 1 << 14, SIZE = 6 * ROW };

int main(int argc, char **argv)
{
    const char *left_out = argc > 1 ? argv[1] : "";
    int rank = 0, downloads = strcmp(left_out, "from") != 0, uploads = strcmp(left_out, "to") != 0;
    double *u = calloc(SIZE, sizeof *u), total = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp target data map(to : u [0:SIZE])
    for (int step = 1; step <= 3; step++) {
        MPI_Request request;
        MPI_Irecv(u, ROW, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &request);
#pragma omp target
        for (int i = ROW; i < SIZE; i++)
            u[i] += step + rank;
#pragma omp target update from(u [SIZE - ROW:ROW]) if (downloads)
        MPI_Send(u + SIZE - ROW, ROW, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
#pragma omp target update to(u [0:ROW]) if (uploads)
#pragma omp target map(total)
        for (int i = 0; i < ROW; i++)
            total += u[i];
    }
    if (rank == 0)
        printf("%g\n", total / ROW);
    MPI_Finalize();
}
