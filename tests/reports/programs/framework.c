/* Built under the names of a framework's and of a vendor's library: both keep what they make. */
#include <cuda.h>
#include <stdlib.h>

void grow_pool(void)
{
    CUdeviceptr segment = 0;
    cuMemAlloc(&segment, 1 << 20);
}

void cublasSgemm_v2(void)
{
    CUdeviceptr workspace = 0;
    cuMemAlloc(&workspace, 4096);
}

/* The library's own table also names the handle's workspace. */
CUdeviceptr workspaces[8];

void cublasCreate_v2(CUdeviceptr **handle)
{
    static int count;
    *handle = malloc(sizeof **handle);
    cuMemAlloc(*handle, 100);
    cuMemAlloc(&workspaces[count++], 1000);
}
