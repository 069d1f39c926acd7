/* Leaks inside NVTX ranges of two domains, which end in the order that they began. */
#include "tests/scenarios/api.h"

#include <nvtx3/nvToolsExt.h>

static void push(nvtxDomainHandle_t domain, const char *name)
{
    nvtxEventAttributes_t range = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = name};
    nvtxDomainRangePushEx(domain, &range);
}

int main(void)
{
    nvtxDomainHandle_t solver = nvtxDomainCreateA("solver"),
                       network = nvtxDomainCreateW(L"network");
    void *block;
    push(solver, "solve");
    push(network, "halo");
    nvtxRangePushA("pack");
    cudaMalloc(&block, 100);
    nvtxDomainRangePop(solver);
    nvtxDomainRangePop(solver);
    cudaMalloc(&block, 200);
    nvtxDomainRangePop(network);
    cudaMalloc(&block, 300);
}
