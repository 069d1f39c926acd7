/* The stand-in's memory. The host cannot touch device addresses; an alias of them serves copies. */
#include "tests/standins/cuda/standin.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BLOCKS = 1 << 16, CAPACITY = 1 << 30 };
static const size_t arena_size = (size_t)8 << 30;

/* Device memory fills the lower half of its arena; the upper half is for reserved addresses. */
static char *device_arena, *alias, *host_arena;
static struct block blocks[MOST_BLOCKS];
static size_t count;
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void unlock_in_child(void)
{
    mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

__attribute__((constructor)) static void map_arenas(void)
{
    int flags = MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE;
    int file = memfd_create("device", 0);
    if (ftruncate(file, (off_t)arena_size) != 0)
        abort();
    alias = mmap(NULL, arena_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    device_arena = mmap(NULL, arena_size, PROT_NONE, MAP_SHARED, file, 0);
    close(file);
    host_arena = mmap(NULL, arena_size, PROT_READ | PROT_WRITE, flags, -1, 0);
    pthread_atfork(lock, unlock, unlock_in_child);
}

static struct block *overlapping(CUdeviceptr start, size_t size)
{
    for (size_t i = 0; i < count; i++)
        if (blocks[i].start < start + size && start < blocks[i].start + blocks[i].size)
            return &blocks[i];
    return NULL;
}

struct block memory_find(CUdeviceptr address)
{
    lock();
    const struct block *block = overlapping(address, 1);
    struct block copy = block ? *block : (struct block){0};
    unlock();
    return copy;
}

void memory_add(enum kind kind, CUdeviceptr start, size_t size)
{
    lock();
    bool outlives_context = kind == KIND_POOLED || kind == KIND_MAPPED;
    if (!overlapping(start, size) && count < MOST_BLOCKS)
        blocks[count++] = (struct block){kind, .start = start, .size = size,
                                         .context = outlives_context ? NULL : current_context(),
                                         .device = current_context()->device};
    unlock();
}

void memory_map(CUdeviceptr start, size_t size, CUmemGenericAllocationHandle physical)
{
    lock();
    memory_add(KIND_MAPPED, start, size);
    overlapping(start, size)->physical = physical;
    unlock();
}

size_t memory_available(void)
{
    size_t bytes = CAPACITY;
    lock();
    for (size_t i = 0; i < count; i++)
        bytes -= blocks[i].size < bytes ? blocks[i].size : bytes;
    unlock();
    return bytes;
}

/* The lowest gap that fits, so that a freed address comes back at once, as it does on a GPU. */
CUresult memory_allocate(enum kind kind, CUdeviceptr *address, size_t size)
{
    if (size == 0 || size > memory_available())
        return size ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_INVALID_VALUE;
    lock();
    *address = (CUdeviceptr)(kind <= KIND_POOLED ? device_arena + GRANULE : host_arena);
    /* Blocks are mostly in the order of their addresses, so one pass steps over most of them. */
    while (overlapping(*address, size))
        for (const struct block *b = blocks; b < blocks + count; b++)
            if (b->start < *address + size && *address < b->start + b->size)
                *address = (b->start + b->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    memory_add(kind, *address, size);
    unlock();
    return CUDA_SUCCESS;
}

CUresult memory_release(CUdeviceptr address, enum kind first, enum kind last)
{
    if (fault && first != KIND_MAPPED)
        return fault;
    if (in_callback || !address)
        return address ? CUDA_ERROR_NOT_PERMITTED : CUDA_SUCCESS;
    lock();
    struct block *block = overlapping(address, 1);
    bool valid = block && block->start == address && block->kind >= first && block->kind <= last;
    if (valid)
        *block = blocks[--count];
    unlock();
    return valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void memory_drop_context(CUcontext context)
{
    lock();
    for (size_t i = count; i-- > 0;)
        if (blocks[i].context == context)
            blocks[i] = blocks[--count];
    unlock();
}

CUdeviceptr memory_set_aside(size_t size)
{
    static _Atomic size_t used;
    size_t rounded = (size + (2 << 20) - 1) & ~(size_t)((2 << 20) - 1);
    return (CUdeviceptr)device_arena + arena_size / 2 + atomic_fetch_add(&used, rounded);
}

CUdeviceptr memory_of_variable(enum kind kind)
{
    return (CUdeviceptr)(kind == KIND_MANAGED ? host_arena : device_arena) + arena_size / 4;
}

char *memory_reach(CUmemorytype stated, CUdeviceptr address, size_t size)
{
    struct block block = memory_find(address);
    bool on_device = address - (CUdeviceptr)device_arena < arena_size;
    if (!block.kind)
        return (stated == CU_MEMORYTYPE_DEVICE && !getenv("STANDIN_HMM")) || on_device
                   ? NULL
                   : (char *)address;
    while (block.kind == KIND_MAPPED && address + size > block.start + block.size)
        block = memory_find(block.start + block.size);
    if (address + size > block.start + block.size)
        return NULL;
    return on_device ? alias + (address - (CUdeviceptr)device_arena) : (char *)address;
}

/* Device memory is mapped a granule at a time, so one live block keeps its neighbours usable. */
char *memory_reach_in_kernel(uintptr_t address)
{
    if (address - (CUdeviceptr)device_arena >= arena_size)
        return memory_find(address).kind || getenv("STANDIN_HMM") ||
                       address - (uintptr_t)host_arena < GRANULE
                   ? (char *)address
                   : NULL;
    size_t offset = address - (CUdeviceptr)device_arena;
    lock();
    const struct block *near = overlapping(address, 1);
    near = near ? near : overlapping(address - offset % GRANULE, GRANULE);
    const struct CUctx_st *context = current_context();
    bool may =
        near && (near->kind == KIND_MAPPED ? near->granted >> context->device & 1
                                           : near->device == context->device || context->has_peer);
    unlock();
    return may ? alias + offset : NULL;
}

FUNCTION(cuMemGetInfo_v2, (size_t *, available), (size_t *, total))
{
    *available = memory_available();
    *total = CAPACITY;
    return CUDA_SUCCESS;
}

FUNCTION(cuMemGetAddressRange_v2, (CUdeviceptr *, start), (size_t *, size), (CUdeviceptr, address))
{
    struct block block = memory_find(address);
    *start = block.start;
    *size = block.size;
    return CUDA_SUCCESS;
}

FUNCTION(cuMemHostGetDevicePointer_v2, (CUdeviceptr *, address), (void *, host), (unsigned, flags))
{
    *address = (CUdeviceptr)host;
    return CUDA_SUCCESS;
}

__attribute__((visibility("default"))) _Atomic long standin_pointer_queries;

FUNCTION(cuPointerGetAttributes, (unsigned, asked), (CUpointer_attribute *, attributes),
         (void **, answers), (CUdeviceptr, address))
{
    standin_pointer_queries++;
    struct block block = memory_find(address);
    bool pinned = block.kind == KIND_PINNED || block.kind == KIND_REGISTERED;
    unsigned type = pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    for (unsigned i = 0; i < asked; i++) {
        if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)answers[i] = block.kind ? type : 0;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
            *(unsigned *)answers[i] = block.kind == KIND_MANAGED;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *(int *)answers[i] = block.device;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(CUdeviceptr *)answers[i] = block.start;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)answers[i] = block.size;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS)
            *(unsigned *)answers[i] = block.syncs_copies;
        else
            return CUDA_ERROR_NOT_SUPPORTED;
    }
    return CUDA_SUCCESS;
}

/* Unlike the question about several attributes, it fails for an address in no block. */
FUNCTION(cuPointerGetAttribute, (void *, answer), (CUpointer_attribute, attribute),
         (CUdeviceptr, address))
{
    return memory_find(address).kind ? cuPointerGetAttributes(1, &attribute, &answer, address)
                                     : CUDA_ERROR_INVALID_VALUE;
}

FUNCTION(cuPointerSetAttribute, (const void *, value), (CUpointer_attribute, attribute),
         (CUdeviceptr, address))
{
    if (memory_find(address).kind == KIND_MAPPED)
        return CUDA_ERROR_NOT_SUPPORTED;
    lock();
    overlapping(address, 1)->syncs_copies = *(const unsigned *)value;
    unlock();
    return CUDA_SUCCESS;
}

FUNCTION(cuMemSetAccess, (CUdeviceptr, address), (size_t, size), (const CUmemAccessDesc *, access),
         (size_t, access_count))
{
    lock();
    for (size_t i = 0; i < count; i++)
        if (blocks[i].start - address < size)
            blocks[i].granted |= 1U << access->location.id;
    unlock();
    return CUDA_SUCCESS;
}
