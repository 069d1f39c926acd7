/*
 * A stand-in for libcuda.so.1 with two GPUs. Work runs at once, on the calling thread. It accepts
 * and refuses what NVIDIA's driver 580 was seen to.
 */
#pragma once

#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>

#include "shim/hooks/pairs.h"
#include "tests/standins/cuda/kernel.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct function {
    const char *name;
    void *address;
};

#define FUNCTION(name, ...)                                                        \
    __attribute__((visibility("default"))) CUresult name(PARAMETERS(__VA_ARGS__)); \
    static const struct function row_##name                                        \
        __attribute__((used, section("functions"))) = {#name, name};               \
    CUresult name(PARAMETERS(__VA_ARGS__))

#define TWINS(name, suffix, ...)             \
    FUNCTION(name##suffix, __VA_ARGS__)      \
    {                                        \
        return name(ARGUMENTS(__VA_ARGS__)); \
    }                                        \
    FUNCTION(name, __VA_ARGS__)

enum { DEVICES = 2 };

struct CUctx_st {
    CUdevice device;
    int references;
    bool has_peer;
    unsigned flags;
};
CUcontext current_context(void);
/* Set while a stream callback runs, in which the driver refuses every call. */
extern _Thread_local bool in_callback;

struct CUarray_st {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    char bytes[];
};

enum kind { KIND_DEVICE = 1, KIND_POOLED, KIND_MANAGED, KIND_PINNED, KIND_REGISTERED, KIND_MAPPED };

/* An address for memory that a graph allocates when it runs. */
CUdeviceptr memory_set_aside(size_t size);
void memory_add(enum kind kind, CUdeviceptr start, size_t size);
void memory_drop_context(CUcontext context);
/* Where the stand-in itself can touch these bytes, or NULL if the copy is to be refused. */
char *memory_reach(CUmemorytype stated, CUdeviceptr address, size_t size);

/* Where the stand-in can touch what a kernel calls this address, or NULL if it would fault. */
char *memory_reach_in_kernel(uintptr_t address);
CUdeviceptr memory_of_variable(void);

struct kernel_work {
    CUfunction function;
    uint64_t arguments[MOST_ARGUMENTS];
};
void run_kernel(const struct kernel_work *work);
/* Once a kernel has faulted, no more work runs, and every wait fails. */
extern CUresult fault;

struct CUgraphNode_st {
    CUgraphNodeType type;
    bool disabled;
    CUgraphNode original;
    size_t edge_count;
    ptrdiff_t edges[2]; /* from this node to those that it depends on */
    union {
        CUDA_MEMCPY3D copy;
        CUDA_MEMSET_NODE_PARAMS fill;
        CUDA_MEM_ALLOC_NODE_PARAMS allocation;
        CUgraph child;
        struct kernel_work kernel;
    };
};

/* Runs the work, or adds it to the graph that the stream is being captured into. */
CUresult submit(CUstream stream, struct CUgraphNode_st work);
bool is_capturing(CUstream stream);
CUresult run_copy(const CUDA_MEMCPY3D *copy, bool check_only);
CUresult run_fill(const CUDA_MEMSET_NODE_PARAMS *fill, bool check_only);
