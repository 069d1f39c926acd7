/* A plug-in that leaks, and is unloaded before the report. */
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>

void plugin_run(void)
{
    CUdeviceptr block = 0;
    printf("allocation: %d\n", cuMemAlloc(&block, 123));
    printf("own scope: %d\n", dlsym(RTLD_DEFAULT, "plugin_run") == (void *)plugin_run);
    printf("own driver: %d\n", dlsym(RTLD_DEFAULT, "cuMemFree_v2") != NULL);
}

/* A JVM calls this when the plug-in is its agent. */
int Agent_OnLoad(void)
{
    CUcontext context = NULL;
    CUdeviceptr block = 0;
    return cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
           cuMemAlloc(&block, 1);
}
