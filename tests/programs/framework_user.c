/* Calls the library that framework.c was built into. */
#include <cuda.h>
#include <stdlib.h>
#include <string.h>

void grow_pool(void);
void cublasSgemm_v2(void);
void cublasCreate_v2(void **handle);
void remember(void *object);

void *kept_handle;
CUdeviceptr kept_block;
void *chain;

/* The program's own global leads to the holder too, but through one object too many. */
static void *hold_far_away(void)
{
    CUdeviceptr *holder = calloc(1, sizeof *holder);
    cuMemAlloc(holder, 50);
    chain = holder;
    for (size_t link = 1; link <= 6; link++) {
        void **object = calloc(link, 100);
        *object = chain;
        chain = object;
    }
    return holder;
}

int main(int argc, char **argv)
{
    void *dropped = NULL;
    if (strcmp(argv[1], "pool") == 0)
        grow_pool();
    else if (strcmp(argv[1], "work") == 0)
        cublasSgemm_v2();
    else
        cublasCreate_v2(strcmp(argv[1], "keep") == 0 ? &kept_handle : &dropped);
    if (argc > 2 && strcmp(argv[2], "share") == 0)
        remember(hold_far_away());
    else if (argc > 2 && strcmp(argv[2], "bury") == 0)
        hold_far_away();
    else if (argc > 2)
        cuMemAlloc(strcmp(argv[2], "keep") == 0 ? &kept_block : &(CUdeviceptr){0}, 50);
    return 0;
}
