/* PyTorch's C++ types, as C sees them. release.c checks them against the release that is loaded. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { C10_CPU = 0, C10_CUDA = 1, C10_HIP = 6 };
enum { C10_CURRENT_DEVICE = -1 };

/* c10::Device */
struct c10_device {
    int8_t type, index;
};

/* c10::Stream, and CUDAStream, which wraps it. */
struct c10_stream {
    struct c10_device device;
    int64_t id;
};

/* c10::MempoolId_t */
struct c10_pool_id {
    uint64_t first, second;
};

typedef void c10_deleter(void *context);

/*
 * c10::DataPtr. C++ returns it through a hidden pointer, and C does the same with a struct of this
 * size. So the compiler picks the right register on each processor.
 */
struct c10_data_ptr {
    void *data;
    c10_deleter *deleter;
    void *context;
    struct c10_device device;
};

/* c10::Allocator::allocate */
typedef struct c10_data_ptr c10_allocate(void *allocator, size_t size);

#define C10_REPORT_USAGE _ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE
#define C10_REPORT_OUT_OF_MEMORY _ZN3c1027reportOutOfMemoryToProfilerElmmNS_6DeviceE
/* PyTorch 1 has signed totals. */
#define C10_1_REPORT_USAGE _ZN3c1027reportMemoryUsageToProfilerEPvlllNS_6DeviceE
#define C10_1_REPORT_OUT_OF_MEMORY _ZN3c1027reportOutOfMemoryToProfilerElllNS_6DeviceE

#define C10_QUOTED(symbol) #symbol
#define C10_NAME(symbol) C10_QUOTED(symbol)
