/*
 * PyTorch's caching allocator, cut down to blocks of one size. The stand-in of the tests searches
 * all of its blocks on each call, which would drown what spacesan adds.
 */
#include "tests/bench/idle.h"
#include "tests/standins/torch/c10.h"

#include <cuda.h>
#include <vector>

enum { BLOCK = 1024, SEGMENT = 2 << 20 };
static const c10::Device gpu = {c10::DeviceType::CUDA, 0};
static std::vector<CUdeviceptr> cached;

namespace c10::cuda
{

struct CUDAStream {
    Device device;
    int64_t id;
    CUstream stream() const;
};

CUstream CUDAStream::stream() const
{
    return nullptr;
}

CUDAStream getCurrentCUDAStream(int8_t)
{
    return {gpu, 0};
}

namespace CUDACachingAllocator
{

static struct NativeCachingAllocator : Allocator {
    DataPtr allocate(size_t) override
    {
        CUdeviceptr segment = 0;
        if (cached.empty() && cuMemAlloc(&segment, SEGMENT) == CUDA_SUCCESS)
            for (size_t end = SEGMENT; end; end -= BLOCK)
                cached.push_back(segment + end - BLOCK);
        auto *address = reinterpret_cast<void *>(cached.back());
        cached.pop_back();
        reportMemoryUsageToProfiler(address, BLOCK, 0, 0, gpu);
        return {address, idle_tensor_delete, address, gpu};
    }
} native;

Allocator *allocator = &native;

} // namespace CUDACachingAllocator
} // namespace c10::cuda

void *idle_tensor_new()
{
    return c10::cuda::CUDACachingAllocator::allocator->allocate(BLOCK).data;
}

void idle_tensor_delete(void *tensor)
{
    cached.push_back(reinterpret_cast<CUdeviceptr>(tensor));
    c10::reportMemoryUsageToProfiler(tensor, -BLOCK, 0, 0, gpu);
}
