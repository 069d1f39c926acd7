/* Copies and leaks inside nested ranges, of ROCTx or of NVTX. */
#include "tests/scenarios/api.h"

#ifdef WITH_NVTX
#include <nvtx3/nvToolsExt.h>
#define PUSH nvtxRangePushA
#define POP nvtxRangePop
#else
int roctxRangePushA(const char *text), roctxRangePop(void);
#define PUSH roctxRangePushA
#define POP roctxRangePop
#endif

int main(void)
{
    char host[100] = "";
    void *inside, *outside;
    PUSH("solve");
    PUSH("halo");
    cudaMalloc(&inside, 100);
    POP();
    cudaMemcpy(inside, host, 100, cudaMemcpyHostToDevice);
    POP();
    cudaMalloc(&outside, 200);
}
