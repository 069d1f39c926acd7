/*
 * halos staged|managed|device [unsynchronised]: two ranks exchange a halo that a kernel packs. It
 * prints the last value that has arrived and, on stderr, what this MPI says of itself and the time.
 */
#include <cstdio>
#include <cstring>
#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

enum { COUNT = 1024, SIZE = COUNT * sizeof(int), STEPS = 2000 };

static __global__ void pack(int *halo, int step)
{
    halo[threadIdx.x] = step;
}

static bool is_gpu_aware()
{
#ifdef MPIX_CUDA_AWARE_SUPPORT
    return MPIX_Query_cuda_support();
#else
    return false;
#endif
}

int main(int argc, char **argv)
{
    int rank, *halo, *staged, inbox[COUNT];
    bool is_staged = strcmp(argv[1], "staged") == 0, waits = argc < 3;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "managed") == 0)
        cudaMallocManaged(&halo, SIZE);
    else
        cudaMalloc(&halo, SIZE);
    cudaMallocHost(&staged, SIZE);
    double start = 0;
    for (int step = 0; step <= STEPS; step++) {
        start = step == 1 ? MPI_Wtime() : start;
        pack<<<1, COUNT>>>(halo, step);
        if (is_staged)
            cudaMemcpyAsync(staged, halo, SIZE, cudaMemcpyDeviceToHost);
        if (waits)
            cudaDeviceSynchronize();
        MPI_Sendrecv(is_staged ? staged : halo, COUNT, MPI_INT, 1 - rank, 0, inbox, COUNT, MPI_INT, 1 - rank, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0) {
        printf("%d\n", inbox[COUNT - 1]);
        fprintf(stderr, "GPU-aware: %d, %.2f us a step\n", is_gpu_aware(), (MPI_Wtime() - start) / STEPS * 1e6);
    }
    cudaFree(halo);
    cudaFreeHost(staged);
    MPI_Finalize();
}
