/*
 * A stand-in for libcuda.so.1 with two GPUs. Work runs at once, on the calling thread. It accepts
 * and refuses what NVIDIA's driver 580 was seen to, and otherwise what cuda.h says. It has every
 * function that spacesan hooks. Kernels that a program loads are run from their PTX, by ../ptx.
 */
#pragma once

#define __CUDA_API_VERSION_INTERNAL
#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>

#include "shim/hooks/pairs.h"
#include "tests/standins/cuda/kernel.h"
#include "tests/standins/ptx/ptx.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct function {
    const char *name;
    void *address;
};

/* The file that lists the program's calls, or NULL. See call_log.c. */
extern const char *call_log;
void call_log_enter(const char *name);
CUresult call_log_leave(CUresult result);

/* Begins the definition of a function that is exported, and that the resolver knows. */
#define FUNCTION(name, ...)                                                        \
    __attribute__((visibility("default"))) CUresult name(PARAMETERS(__VA_ARGS__)); \
    static const struct function row_##name                                        \
        __attribute__((used, section("functions"))) = {#name, name};               \
    static CUresult body_of_##name(PARAMETERS(__VA_ARGS__));                       \
    CUresult name(PARAMETERS(__VA_ARGS__))                                         \
    {                                                                              \
        if (!call_log)                                                             \
            return body_of_##name(ARGUMENTS(__VA_ARGS__));                         \
        call_log_enter(#name);                                                     \
        return call_log_leave(body_of_##name(ARGUMENTS(__VA_ARGS__)));             \
    }                                                                              \
    static CUresult body_of_##name(PARAMETERS(__VA_ARGS__))

/* The same for a function that goes by a second name, such as an older version. */
#define TWO_NAMES(name, other_name, ...)     \
    CUresult name(PARAMETERS(__VA_ARGS__));  \
    FUNCTION(other_name, __VA_ARGS__)        \
    {                                        \
        return name(ARGUMENTS(__VA_ARGS__)); \
    }                                        \
    FUNCTION(name, __VA_ARGS__)

/* The same for a function that has a twin for per-thread default streams. */
#define TWINS(name, suffix, ...) TWO_NAMES(name, name##suffix, __VA_ARGS__)

enum { DEVICES = 2, ALIGNMENT = 512, GRANULE = 2 << 20 };

struct CUctx_st {
    CUdevice device;
    int references;
    bool has_peer;
    unsigned flags;
};
CUcontext current_context(void);
/* Set while a stream callback runs, in which the driver refuses every call. */
extern _Thread_local bool in_callback;

struct CUstream_st {
    CUcontext context;
};

struct CUarray_st {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    char bytes[];
};

enum kind { KIND_DEVICE = 1, KIND_POOLED, KIND_MANAGED, KIND_PINNED, KIND_REGISTERED, KIND_MAPPED };

struct block {
    enum kind kind;   /* 0 if there is no such block */
    unsigned granted; /* the devices that may use a mapping */
    CUdeviceptr start;
    size_t size;
    CUcontext context;
    CUdevice device;
    bool syncs_copies;
    CUmemGenericAllocationHandle physical; /* what a mapping maps */
};

struct block memory_find(CUdeviceptr address);
size_t memory_available(void);
CUresult memory_allocate(enum kind kind, CUdeviceptr *address, size_t size);
/* Refuses a block whose kind is not between the two. */
CUresult memory_release(CUdeviceptr address, enum kind first, enum kind last);
void memory_map(CUdeviceptr start, size_t size, CUmemGenericAllocationHandle physical);
/* An address for memory that a graph allocates when it runs. */
CUdeviceptr memory_set_aside(size_t size);
void memory_add(enum kind kind, CUdeviceptr start, size_t size);
void memory_drop_context(CUcontext context);
/* Where the stand-in itself can touch these bytes, or NULL if the copy is to be refused. */
char *memory_reach(CUmemorytype stated, CUdeviceptr address, size_t size);

/* Where the stand-in can touch what a kernel calls this address, or NULL if it would fault. */
char *memory_reach_in_kernel(uintptr_t address);
/* Where a module's variable lies, in device or in managed memory. */
CUdeviceptr memory_of_variable(enum kind kind);

/* Appends the PTX that lies in a fat binary, its wrapper, a cubin or a text. */
void image_write_ptx(FILE *text, const void *image);
/* A file's bytes and a NUL, to be freed. NULL if it cannot be read. */
char *image_read(const char *path);
/* Unloads the modules of a module, a library or a context. Returns false if there are none. */
bool modules_unload(const void *owner);
CUresult module_run(CUfunction function, const struct ptx_launch *launch);

enum { PROCESSORS = 4, BLOCKS_ON_EACH = 2, DEFAULT_SHARED_BYTES = 48 << 10, MOST_BLOCK_DEPTH = 64 };

/* A CUfunction as it is, a CUkernel's function in the current context, or else NULL. */
CUfunction function_of(CUfunction handle);
int most_shared_bytes(CUfunction function);
int resident_blocks(CUfunction function, size_t shared_bytes);

/* The arguments in a graph never change and are never freed, so copies of a node can share them. */
struct kernel_work {
    CUfunction function; /* NULL if the launch is to be refused */
    CUkernel kernel;
    struct ptx_launch launch;
    void **pointers; /* to each of the launch's arguments, which lie in the same allocation */
    uint64_t arguments[MOST_ARGUMENTS]; /* of a made-up kernel */
};
struct kernel_work kernel_work_of(CUfunction handle, struct ptx_launch shape, void **arguments,
                                  void **extra);
/* The driver's descriptions of a kernel node have fields of the same names. */
#define KERNEL_WORK_OF(d, kernel)                                                        \
    kernel_work_of((d)->func ? (d)->func : (CUfunction)(kernel),                         \
                   (struct ptx_launch){{(d)->gridDimX, (d)->gridDimY, (d)->gridDimZ},    \
                                       {(d)->blockDimX, (d)->blockDimY, (d)->blockDimZ}, \
                                       (d)->sharedMemBytes},                             \
                   (d)->kernelParams, (d)->extra)
void run_kernel(const struct kernel_work *work);
/* Once a kernel has faulted, no more work runs, and every wait fails. */
extern CUresult fault;

enum { MOST_NODES = 64, MOST_EDGES = 8 };

struct CUgraphNode_st {
    CUgraphNodeType type;
    bool disabled;
    CUgraphNode original;
    size_t edge_count;
    ptrdiff_t edges[MOST_EDGES]; /* from this node to those that it depends on */
    union {
        CUDA_MEMCPY3D copy;
        CUDA_MEMSET_NODE_PARAMS fill;
        CUDA_MEM_ALLOC_NODE_PARAMS allocation;
        CUgraph child;
        struct kernel_work kernel;
    };
};

/* An executable graph is a copy of one of these. */
struct CUgraph_st {
    size_t count;
    struct CUgraphNode_st nodes[MOST_NODES];
};

/* A bad launch, or a copy or memset that is out of bounds, is refused before it becomes a node's
 * work. */
CUresult node_check(const struct CUgraphNode_st *node);
CUresult node_run(const struct CUgraphNode_st *work);
#if CUDA_VERSION >= 12020
struct CUgraphNode_st node_of(const CUgraphNodeParams *parameters);
#endif

/* Runs the work, or adds it to the graph that the stream is being captured into. */
CUresult submit(CUstream stream, struct CUgraphNode_st work);

/* late_memsets.c. The first says whether it holds the work back, and sees all that is submitted. */
bool late_memset_takes(CUstream stream, const struct CUgraphNode_st *work);
void late_memset_note_record(CUstream stream, CUevent event);
void late_memset_note_event_wait(CUevent event);
void late_memset_note_stream_wait(CUstream stream);
void late_memset_finish(void);
bool is_capturing(CUstream stream);
CUresult run_copy(const CUDA_MEMCPY3D *copy, bool check_only);
CUresult run_fill(const CUDA_MEMSET_NODE_PARAMS *fill, bool check_only);
