/* Ends with 0 if a block can be exported. With NO_EXPORT it only allocates one. */
#include <cuda_runtime_api.h>

int main(void)
{
    void *block;
    cudaError_t result = cudaMalloc(&block, 1024);
#ifndef NO_EXPORT
    cudaIpcMemHandle_t handle;
    result = result ? result : cudaIpcGetMemHandle(&handle, block);
#endif
    cudaFree(block);
    return result != cudaSuccess;
}
