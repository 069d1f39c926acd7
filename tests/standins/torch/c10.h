/* The types of PyTorch's libc10 that its allocators use, under their real names. */
#pragma once

#include <cstddef>
#include <cstdint>

namespace c10
{

enum class DeviceType : int8_t { CPU, CUDA };

struct Device {
    DeviceType type;
    int8_t index;
};

struct DataPtr {
    void *data;
    void (*deleter)(void *context);
    void *context;
    Device device;
};

struct Allocator {
    virtual ~Allocator() = default;
    virtual DataPtr allocate(size_t size) = 0;
};

Allocator *GetDefaultCPUAllocator();

/* A release that spacesan cannot know gives the reports other signatures, and so other symbols. */
#ifdef UNKNOWN_RELEASE
using Total = double;
#else
using Total = size_t;
#endif
void reportMemoryUsageToProfiler(void *address, int64_t size, Total in_use, Total reserved,
                                 Device device);
void reportOutOfMemoryToProfiler(int64_t size, Total in_use, Total reserved, Device device);

} // namespace c10
