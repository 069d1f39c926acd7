/* The copy engines, and the kernels with which the runtime copies and fills. */
#include "tests/standins/hsa/standin.h"

#include <dlfcn.h>

static void move(uint64_t to, uint64_t from, size_t size)
{
    memmove(memory_alias((void *)to), memory_alias((void *)from), size);
}

static void await(uint32_t count, const hsa_signal_t *signals)
{
    for (uint32_t i = 0; i < count; i++)
        hsa_signal_wait_scacquire(signals[i], HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                  HSA_WAIT_STATE_BLOCKED);
}

hsa_status_t hsa_memory_copy(void *to, const void *from, size_t size)
{
    move((uint64_t)to, (uint64_t)from, size);
    return DONE;
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t to_agent, const void *from,
                                       hsa_agent_t from_agent, size_t size, uint32_t count,
                                       const hsa_signal_t *after, hsa_signal_t done)
{
    await(count, after);
    hsa_memory_copy(to, from, size);
    signal_complete(done);
    return DONE;
}

hsa_status_t hsa_amd_memory_async_copy_on_engine(void *to, hsa_agent_t to_agent, const void *from,
                                                 hsa_agent_t from_agent, size_t size,
                                                 uint32_t count, const hsa_signal_t *after,
                                                 hsa_signal_t done, int engine, bool forced)
{
    return hsa_amd_memory_async_copy(to, to_agent, from, from_agent, size, count, after, done);
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t to, hsa_agent_t from, uint32_t *value)
{
    return ANSWER(uint32_t, 3); /* both engines are free */
}

static uint64_t row_of(const hsa_pitched_ptr_t *volume, const hsa_dim3_t *start, size_t y, size_t z)
{
    return (uint64_t)volume->base + (start->z + z) * volume->slice +
           (start->y + y) * volume->pitch + start->x;
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *to, const hsa_dim3_t *to_start,
                                            const hsa_pitched_ptr_t *from,
                                            const hsa_dim3_t *from_start, const hsa_dim3_t *extent,
                                            hsa_agent_t agent, hsa_amd_copy_direction_t direction,
                                            uint32_t count, const hsa_signal_t *after,
                                            hsa_signal_t done)
{
    await(count, after);
    for (size_t z = 0; z < extent->z; z++)
        for (size_t y = 0; y < extent->y; y++)
            move(row_of(to, to_start, y, z), row_of(from, from_start, y, z), extent->x);
    signal_complete(done);
    return DONE;
}

static void fill(uint64_t start, uint64_t end, uint64_t pattern, size_t pattern_size)
{
    for (; start < end; start += pattern_size)
        move(start, pattern, pattern_size);
}

static void blit_of_rocm_5(const char *name, const uint64_t *arguments)
{
    uint64_t from = arguments[0], to = arguments[1], last = (uint32_t)arguments[5];
    if (strcmp(name, "copyBuffer.kd") == 0) { /* offsets; words, and the bytes of the last one */
        move(to + arguments[3], from + arguments[2], (arguments[4] - 1) * 4 + last);
    } else if (strcmp(name, "copyBufferAligned.kd") == 0) { /* offsets and a count, in units */
        move(to + arguments[3] * last, from + arguments[2] * last, arguments[4] * last);
    } else if (strcmp(name, "fillBufferAligned.kd") == 0) { /* one target for each size of unit */
        size_t shift = 0;
        while (!arguments[shift])
            shift++;
        uint64_t start = arguments[shift] + (arguments[6] << shift);
        fill(start, start + arguments[7] * (last << shift), arguments[4], last << shift);
    }
}

static void blit_of_rocm_6(const char *name, const uint64_t *arguments)
{
    if (strcmp(name, "copyBuffer.kd") == 0)
        move(arguments[1], arguments[0], arguments[2]);
    else if (strcmp(name, "fillBufferAligned.kd") == 0) /* the pattern's units, and their size */
        fill(arguments[0], arguments[3], arguments[1],
             (uint32_t)arguments[2] * (arguments[2] >> 32));
}

bool blit_run(const char *name, const uint64_t *arguments)
{
    static const char prefix[] = "__amd_rocclr_";
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return false;
    bool is_rocm_5 = !dlopen("libamdhip64.so.6", RTLD_LAZY | RTLD_NOLOAD);
    (is_rocm_5 ? blit_of_rocm_5 : blit_of_rocm_6)(name + strlen(prefix), arguments);
    return true;
}
