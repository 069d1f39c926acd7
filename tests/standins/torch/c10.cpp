/* Stands in for libc10. The tests also put the real one in its place. */
#include "tests/standins/torch/c10.h"

#include <cstdlib>

namespace c10
{

Allocator *GetDefaultCPUAllocator()
{
    static struct : Allocator {
        DataPtr allocate(size_t size) override
        {
            void *data = size ? malloc(size) : nullptr;
            return {data, free, data, {DeviceType::CPU, -1}};
        }
    } allocator;
    return &allocator;
}

void reportMemoryUsageToProfiler(void *, int64_t, Total, Total, Device)
{
}

void reportOutOfMemoryToProfiler(int64_t, Total, Total, Device)
{
}

} // namespace c10
