/* Built without lines. Its functions are named like the runtime's, and one really is. */
#include <cuda_runtime_api.h>

/* As in cuda_runtime.h. */
template <class T> static cudaError_t cudaMalloc(T **block, size_t size)
{
    return ::cudaMalloc(reinterpret_cast<void **>(block), size);
}

void cudaSetUpGrid(size_t size)
{
    float *grid;
    cudaMalloc(&grid, size);
}

extern "C" void cuda_set_up_halo(size_t size)
{
    void *halo;
    cudaMalloc(&halo, size);
}

int main()
{
    cudaSetUpGrid(200);
    cuda_set_up_halo(100);
}
