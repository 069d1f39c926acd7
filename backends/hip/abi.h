/*
 * What changed between ROCm 5, 6 and 7, or is missing from the oldest headers. One build of
 * spacesan serves all three, whichever headers it was built with.
 */
#pragma once

#include <hip/hip_runtime_api.h>
#include <stddef.h>

/* hipMemoryType. The numbers of ROCm 5 were different. */
enum { HIP5_HOST, HIP5_DEVICE, HIP5_ARRAY };
enum { HIP6_UNREGISTERED, HIP6_HOST, HIP6_DEVICE, HIP6_ARRAY = 10 };

enum { HIP_HAS_VIRTUAL_MEMORY = 89 }; /* a hipDeviceAttribute_t */

/* hipMemAllocationProp, from 5.3 */
struct hip_physical_properties {
    int type, handle_type;
    hipMemLocation location;
    void *unused[2];
};

/* HIP_MEMCPY3D, whose numbers ROCm 6 widened. */
#define HIP_COPY_3D(name, number)                                    \
    struct name {                                                    \
        number srcXInBytes, srcY, srcZ, srcLOD;                      \
        int srcMemoryType;                                           \
        const void *srcHost, *srcDevice, *srcArray;                  \
        number srcPitch, srcHeight, dstXInBytes, dstY, dstZ, dstLOD; \
        int dstMemoryType;                                           \
        const void *dstHost, *dstDevice, *dstArray;                  \
        number dstPitch, dstHeight, WidthInBytes, Height, Depth;     \
    }
HIP_COPY_3D(hip5_copy_3d, unsigned);
HIP_COPY_3D(hip6_copy_3d, size_t);

/* hipFunctionLaunchParams, from 5.5 */
struct hip_function_launch {
    hipFunction_t function;
    dim3 grid, block;
    unsigned shared_bytes;
    hipStream_t stream;
    void **arguments;
};

/* hipMemAllocNodeParams, from 5.5 */
struct hip_allocation_node {
    hipMemPoolProps pool;
    const void *access;
    size_t access_count, size;
    void *address;
};

/* HIP_MEMSET_NODE_PARAMS, which ROCm 7 replaced with hipMemsetParams */
struct hip6_driver_fill {
    void *address;
    size_t pitch;
    unsigned value, element_size;
    size_t width, height;
};

/* hipGraphNodeParams and its types, from 6.0 */
enum {
    NODE_KERNEL,
    NODE_COPY,
    NODE_MEMSET,
    NODE_GRAPH = 4,
    NODE_EMPTY,
    NODE_ALLOCATE = 10,
    NODE_FREE
};
struct hip_node {
    int type, reserved[3];
    union {
        hipKernelNodeParams kernel;
        struct {
            int flags, reserved[3];
            hipMemcpy3DParms description;
        } copy;
        hipMemsetParams fill;
        hipGraph_t child;
        struct hip_allocation_node allocation;
        void *freed;
    };
};

/* hipGraphInstantiateParams, from 6.1 */
struct hip_instantiation {
    hipGraphNode_t culprit;
    unsigned long long flags;
};
enum { HIP_FREE_ON_LAUNCH = 1 };

/* hipLaunchConfig_t and HIP_LAUNCH_CONFIG, from 7.0 */
struct hip_launch_configuration {
    dim3 grid, block;
    size_t shared_bytes;
    hipStream_t stream;
};
struct hip_driver_launch_configuration {
    dim3 grid, block;
    unsigned shared_bytes;
    hipStream_t stream;
};

/* hipMemcpy3DPeerParms, from 7.1 */
struct hip_peer_copy_3d {
    hipArray_t srcArray;
    hipPos srcPos;
    hipPitchedPtr srcPtr;
    int srcDevice;
    hipArray_t dstArray;
    hipPos dstPos;
    hipPitchedPtr dstPtr;
    int dstDevice;
    hipExtent extent;
};

/* hipMemcpy3DOperand and hipMemcpy3DBatchOp, from 7.1 */
struct hip_operand {
    enum { OPERAND_POINTER = 1, OPERAND_ARRAY } type;
    void *address;
    union {
        struct {
            size_t row_length, rows;
        };
        hipPos offset;
    };
};
struct hip_batch_operation {
    struct hip_operand from, to;
    hipExtent extent;
    int order;
    unsigned flags;
};
