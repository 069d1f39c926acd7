/* Makes GPU calls while dlerror has a message, after it has loaded the plug-in that it is given. */
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>

void *use_gpu(void *unused)
{
    CUcontext context = NULL;
    CUdeviceptr block = 0;
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    cuMemAlloc(&block, 100);
    cuMemFree(block);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc > 1 && !dlopen(argv[1], RTLD_NOW))
        return 1;
    dlopen("no-such-library", RTLD_NOW);
    use_gpu(NULL);
    const char *error = dlerror();
    puts(error ? error : "no error");
    return 0;
}
