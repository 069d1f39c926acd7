/* MPI rank 1 fills a buffer of rank 0 through IPC. With an argument, rank 2 leaks. */
#include <cstdio>
#include <mpi.h>

static __global__ void count_up(int *values)
{
    values[threadIdx.x] = threadIdx.x;
}

int main(int argc, char **argv)
{
    int rank, *buffer, host[100];
    cudaIpcMemHandle_t handle;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0 && (cudaMalloc(&buffer, sizeof host) || cudaIpcGetMemHandle(&handle, buffer)))
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Bcast(&handle, sizeof handle, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank == 1) {
        if (cudaIpcOpenMemHandle((void **)&buffer, handle, cudaIpcMemLazyEnablePeerAccess))
            MPI_Abort(MPI_COMM_WORLD, 2);
        count_up<<<1, 100>>>(buffer);
        cudaDeviceSynchronize();
        cudaIpcCloseMemHandle(buffer);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        cudaMemcpy(host, buffer, sizeof host, cudaMemcpyDeviceToHost);
        printf("%d %d\n", host[0], host[99]);
        cudaFree(buffer);
    }
    int *halo;
    cudaMalloc(&halo, 4000);
    if (rank != 2 || argc == 1)
        cudaFree(halo);
    MPI_Finalize();
}
