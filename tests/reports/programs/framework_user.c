/* Calls the library that framework.c was built into. */
#include <cuda.h>
#include <string.h>

void grow_pool(void);
void cublasSgemm_v2(void);
void cublasCreate_v2(void **handle);

void *kept_handle;
CUdeviceptr kept_block;

int main(int argc, char **argv)
{
    void *dropped = NULL;
    if (strcmp(argv[1], "pool") == 0)
        grow_pool();
    else if (strcmp(argv[1], "work") == 0)
        cublasSgemm_v2();
    else
        cublasCreate_v2(strcmp(argv[1], "keep") == 0 ? &kept_handle : &dropped);
    if (argc > 2)
        cuMemAlloc(strcmp(argv[2], "keep") == 0 ? &kept_block : &(CUdeviceptr){0}, 50);
    return 0;
}
