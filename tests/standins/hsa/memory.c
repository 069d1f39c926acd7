/* Memory. The host cannot touch device addresses; an alias of them serves copies. */
#include "tests/standins/hsa/standin.h"

#include <hsa/hsa_ext_image.h>
#include <pthread.h>
#include <sys/mman.h>

enum { PAGE = 4096 };
enum page_state { PAGE_FREE, PAGE_FIRST, PAGE_FURTHER };

/* Locked host memory needs an address of its own on the GPU, or ROCm 5 cannot unregister it. */
static const uintptr_t locked_tag = (uintptr_t)1 << 55;

static struct arena {
    char *start;
    unsigned char *pages;
} device, host;
static char *alias;
static bool is_unmapped[((size_t)4 << 30) / PAGE]; /* reserved pages of device memory */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static struct arena new_arena(void)
{
    return (struct arena){mmap(NULL, device_memory_size, PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                          calloc(device_memory_size / PAGE, 1)};
}

void memory_set_up(void)
{
    host = new_arena();
    device = new_arena();
    alias = mremap(device.start, 0, device_memory_size, MREMAP_MAYMOVE);
    if (!has_large_bar())
        mprotect(device.start, device_memory_size, PROT_NONE);
}

static bool holds(const struct arena *arena, const void *address)
{
    return (uintptr_t)address - (uintptr_t)arena->start < device_memory_size;
}

static unsigned char *page_of(const void *address)
{
    const struct arena *arena = holds(&device, address) ? &device
                                : holds(&host, address) ? &host
                                                        : NULL;
    return arena ? &arena->pages[((const char *)address - arena->start) / PAGE] : NULL;
}

char *memory_alias(const void *address)
{
    return holds(&device, address) ? alias + ((const char *)address - device.start)
                                   : (char *)((uintptr_t)address & ~locked_tag);
}

char *memory_reach_in_kernel(uintptr_t address)
{
    const unsigned char *page = page_of((void *)address);
    bool is_there = page && *page != PAGE_FREE &&
                    !(holds(&device, (void *)address) && is_unmapped[page - device.pages]);
    return is_there || address >> 48 == locked_tag >> 48 ? memory_alias((void *)address) : NULL;
}

/* The lowest gap that fits, so that a freed address comes back at once. The first page stays free.
 */
static char *allocate(struct arena *arena, size_t size)
{
    size_t wanted = (size + PAGE - 1) / PAGE, found = 0, end = 1;
    if (size > device_memory_size / 2)
        return NULL;
    pthread_mutex_lock(&mutex);
    for (; found < wanted && end < device_memory_size / PAGE - 1; end++)
        found = arena->pages[end] == PAGE_FREE ? found + 1 : 0;
    for (size_t i = 0; found == wanted && i < wanted; i++)
        arena->pages[end - wanted + i] = i ? PAGE_FURTHER : PAGE_FIRST;
    pthread_mutex_unlock(&mutex);
    return found == wanted ? arena->start + (end - wanted) * PAGE : NULL;
}

char *memory_allocate_on_device(size_t size)
{
    return allocate(&device, size);
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
                                          void **address)
{
    *address = allocate(pool.handle == POOL_DEVICE ? &device : &host, size);
    return *address ? DONE : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_memory_pool_free(void *address)
{
    unsigned char *page = page_of(address);
    if (!page || *page != PAGE_FIRST)
        return address ? HSA_STATUS_ERROR_INVALID_ARGUMENT : DONE;
    pthread_mutex_lock(&mutex);
    do
        *page++ = PAGE_FREE;
    while (*page == PAGE_FURTHER);
    pthread_mutex_unlock(&mutex);
    return DONE;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *address, size_t size, hsa_agent_t *agents, int count,
                                         hsa_amd_memory_pool_t pool, uint32_t flags, void **value)
{
    *value = (void *)((uintptr_t)address | locked_tag);
    return DONE;
}

hsa_status_t hsa_amd_pointer_info(const void *address, hsa_amd_pointer_info_t *info,
                                  void *(*allocator)(size_t), uint32_t *count, hsa_agent_t **agents)
{
    bool live = holds(&device, address) && *page_of(address) != PAGE_FREE;
    info->type = live ? HSA_EXT_POINTER_TYPE_HSA : HSA_EXT_POINTER_TYPE_UNKNOWN;
    return DONE;
}

/* An import is a block of its own. */
hsa_status_t hsa_amd_ipc_memory_attach(const hsa_amd_ipc_memory_t *handle, size_t size,
                                       uint32_t count, const hsa_agent_t *agents, void **address)
{
    return hsa_amd_memory_pool_allocate((hsa_amd_memory_pool_t){POOL_DEVICE}, size, 0, address);
}

hsa_status_t hsa_amd_ipc_memory_detach(void *address)
{
    return hsa_amd_memory_pool_free(address);
}

/* The virtual memory of ROCm 6. Reserved addresses have their memory, and a mapping unbars it. */
static hsa_status_t bar(const void *address, size_t size, bool barred)
{
    memset(&is_unmapped[page_of(address) - device.pages], barred, size / PAGE);
    return DONE;
}

hsa_status_t hsa_amd_vmem_address_reserve(void **address, size_t size, uint64_t wanted,
                                          uint64_t flags)
{
    *address = memory_allocate_on_device(size);
    return *address ? bar(*address, size, true) : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_vmem_address_free(void *address, size_t size)
{
    bar(address, size, false);
    return hsa_amd_memory_pool_free(address);
}

hsa_status_t hsa_amd_vmem_map(void *address, size_t size, size_t offset, void *handle,
                              uint64_t flags)
{
    return bar(address, size, false);
}

hsa_status_t hsa_amd_vmem_unmap(void *address, size_t size)
{
    return bar(address, size, true);
}

hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t size, int type,
                                        uint64_t flags, void **handle)
{
    /* The runtime indexes the handle as if it were the memory's address. */
    return hsa_amd_memory_pool_allocate(pool, size, 0, handle);
}

hsa_status_t hsa_amd_vmem_handle_release(void *handle)
{
    return hsa_amd_memory_pool_free(handle);
}

/* Images take memory, and keep no contents. */
hsa_status_t hsa_ext_image_data_get_info(hsa_agent_t agent, const hsa_ext_image_descriptor_t *image,
                                         hsa_access_permission_t access,
                                         hsa_ext_image_data_info_t *value)
{
    enum { LARGEST_ELEMENT = 16 };
    return ANSWER(
        hsa_ext_image_data_info_t,
        {LARGEST_ELEMENT * image->width * (image->height + 1) * (image->depth + 1), PAGE});
}

hsa_status_t hsa_ext_image_create(hsa_agent_t agent, const hsa_ext_image_descriptor_t *image,
                                  const void *memory, hsa_access_permission_t access,
                                  hsa_ext_image_t *value)
{
    static const char description[256];
    return ANSWER(hsa_ext_image_t, {(uintptr_t)description});
}

hsa_status_t hsa_ext_sampler_create(hsa_agent_t agent, const hsa_ext_sampler_descriptor_t *sampling,
                                    hsa_ext_sampler_t *value)
{
    static const char description[256];
    return ANSWER(hsa_ext_sampler_t, {(uintptr_t)description});
}
