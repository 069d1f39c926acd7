/* The system, its agents and their memory pools. */
#include "tests/standins/hsa/standin.h"

#include <pthread.h>
#include <time.h>

/* ROCm 6 asks for these, which the headers of ROCm 5 lack. */
enum {
    SYSTEM_HAS_VIRTUAL_MEMORY = 0x205,
    AGENT_MEMORY_AVAILABLE = 0xa015,
    AGENT_TIMESTAMP_FREQUENCY = 0xa016,
    AGENT_COPY_ENGINES = 0xa10a,
    AGENT_MEMORY_PROPERTIES = 0xa114,
};
enum { BILLION = 1000000000, LARGEST_GROUP = 1024 };

static const char isa_name[] = "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-";

bool has_large_bar(void)
{
    return getenv("STANDIN_LARGE_BAR");
}

uint64_t nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * BILLION + time.tv_nsec;
}

static void set_up(void)
{
    memory_set_up();
    signals_start_thread();
}

hsa_status_t hsa_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return DONE;
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **value)
{
    *value = "an error of the stand-in";
    return DONE;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value)
{
    if (attribute == HSA_SYSTEM_INFO_TIMESTAMP)
        return ANSWER(uint64_t, nanoseconds());
    if (attribute == HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY)
        return ANSWER(uint64_t, BILLION);
    return ANSWER(bool, ((int)attribute == SYSTEM_HAS_VIRTUAL_MEMORY));
}

static hsa_status_t query_host_address(const void *address, const void **value)
{
    *value = memory_alias(address);
    return DONE;
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t version, size_t size,
                                                  void *value)
{
    memset(value, 0, size);
    if (extension == HSA_EXTENSION_AMD_LOADER) /* the first of its functions */
        *(void **)value = query_host_address;
    return DONE;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data)
{
    hsa_status_t status = DONE;
    for (uint64_t agent = AGENT_CPU; agent <= AGENT_LAST_GPU && status == DONE; agent++)
        status = visit((hsa_agent_t){agent}, data);
    return status;
}

static uint32_t small_number(hsa_agent_t agent, int attribute)
{
    switch (attribute) {
    case HSA_AGENT_INFO_DEVICE:
        return agent.handle == AGENT_CPU ? HSA_DEVICE_TYPE_CPU : HSA_DEVICE_TYPE_GPU;
    case HSA_AMD_AGENT_INFO_BDFID:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
        return agent.handle << 8;
    case AGENT_COPY_ENGINES:
        return 2;
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
        return 4;
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT:
        return 8;
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
        return 32;
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE:
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
        return 64;
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH:
        return LARGEST_GROUP;
    case 0x3000 ... 0x300b: /* the limits of images */
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
        return 16384;
    case HSA_AGENT_INFO_PROFILE:
        return HSA_PROFILE_BASE;
    default:
        return 0;
    }
}

static hsa_status_t answer_bytes(void *value, const void *bytes, size_t size)
{
    memcpy(value, bytes, size);
    return DONE;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value)
{
    switch ((int)attribute) {
    case HSA_AGENT_INFO_NAME:
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
        return answer_bytes(value, "gfx90a", 7);
    case HSA_AMD_AGENT_INFO_UUID:
        return answer_bytes(value, "GPU-00000000000000aa", 21);
    case HSA_AMD_AGENT_INFO_HDP_FLUSH:
        return ANSWER(hsa_amd_hdp_flush_t, {0});
    case HSA_AGENT_INFO_CACHE_SIZE:
        return answer_bytes(value, (uint32_t[4]){1 << 14, 1 << 23}, 16);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
        return answer_bytes(value, (uint16_t[]){LARGEST_GROUP, LARGEST_GROUP, LARGEST_GROUP}, 6);
    case HSA_AGENT_INFO_EXTENSIONS: /* without images, pitched memory gets a pitch of 0 */
        return answer_bytes(value, (char[128]){1 << HSA_EXTENSION_IMAGES}, 128);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR:
        return ANSWER(uint16_t, 1);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
        return ANSWER(bool, false);
    case AGENT_TIMESTAMP_FREQUENCY:
        return ANSWER(uint64_t, BILLION);
    case AGENT_MEMORY_AVAILABLE:
        return ANSWER(uint64_t, device_memory_size);
    case AGENT_MEMORY_PROPERTIES:
        return ANSWER(uint64_t, 0);
    default:
        return ANSWER(uint32_t, small_number(agent, (int)attribute));
    }
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*visit)(hsa_isa_t, void *),
                                    void *data)
{
    return visit((hsa_isa_t){1}, data);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value)
{
    return attribute == HSA_ISA_INFO_NAME_LENGTH ? ANSWER(uint32_t, sizeof isa_name)
                                                 : answer_bytes(value, isa_name, sizeof isa_name);
}

hsa_status_t
hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent,
                                   hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *), void *data)
{
    bool is_host = agent.handle == AGENT_CPU;
    hsa_status_t status = DONE;
    for (uint64_t pool = is_host ? POOL_FINE : POOL_DEVICE;
         pool <= (is_host ? POOL_COARSE : POOL_SHARED) && status == DONE; pool++)
        status = visit((hsa_amd_memory_pool_t){pool}, data);
    return status;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                          hsa_amd_memory_pool_info_t attribute, void *value)
{
    static const uint32_t flags[POOL_SHARED + 1] = {
        [POOL_FINE] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
        [POOL_KERNEL_ARGUMENTS] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED |
                                  HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
        [POOL_COARSE] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
        [POOL_DEVICE] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED};
    bool is_shared = pool.handle == POOL_SHARED;
    if (attribute == HSA_AMD_MEMORY_POOL_INFO_SEGMENT)
        return ANSWER(uint32_t, (is_shared ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL));
    if (attribute == HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS)
        return ANSWER(uint32_t, flags[pool.handle]);
    if (attribute == HSA_AMD_MEMORY_POOL_INFO_SIZE)
        return ANSWER(size_t, (is_shared ? 1 << 16 : device_memory_size));
    return ANSWER(size_t, 4096); /* granules and alignments */
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void *value)
{
    bool barred = agent.handle == AGENT_CPU && pool.handle == POOL_DEVICE && !has_large_bar();
    if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS)
        return ANSWER(uint32_t, (barred ? HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED
                                        : HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT));
    if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS)
        return ANSWER(uint32_t, 1);
    return ANSWER(hsa_amd_memory_pool_link_info_t, {.atomic_support_32bit = true,
                                                    .atomic_support_64bit = true,
                                                    .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
                                                    .numa_distance = 20});
}
