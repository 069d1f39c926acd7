/*
 * Red zones and a quarantine, in ways that PyTorch does not notice.
 *
 * The allocator finds a block by the tensor's address, and record_stream heeds only tensors that
 * have the allocator's own deleter. So a red zone can only lie behind a tensor, and a free cannot
 * be put off. The quarantine works at the next request instead: a block that was freed too recently
 * is withheld, and the allocator is asked for another. The core says when to give it back.
 */
#include "backends/frameworks/pytorch/strict_requests.h"

#include "backends/common/annotations.h"
#include "backends/frameworks/pytorch/private_pools.h"
#include "core/base/compiler.h"
#include "core/events/events.h"
#include "core/host/arch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ATTEMPTS = 8 };

static const char api[] = "PyTorch's allocator";

/* Before PyTorch 2.8, emptyCache has no parameter, and ignores the registers of this one. */
static void (*real_empty_cache)(void *allocator, struct c10_pool_id pool);
static void (*real_set_memory_fraction)(void *allocator, double fraction, int8_t device);
static void *real_device_stats;
static _Atomic(c10_deleter *) deleter;
/* Under a limit of its own, the pool runs out without a failed allocation that would warn us. */
static atomic_bool has_limit;
static bool is_switched_off;

/* The core calls this within one of its events, so the allocator's report of it passes unseen. */
static void give_back(uintptr_t address)
{
    (*deleter)((void *)address);
}

static void give_all_back(void)
{
    IN_ANNOTATION(api)
    {
        pool_withholding_ends(give_back);
    }
}

static void empty_cache(void *allocator, struct c10_pool_id pool)
{
    give_all_back();
    real_empty_cache(allocator, pool);
}

static void set_memory_fraction(void *allocator, double fraction, int8_t device)
{
    if (fraction < 1) {
        has_limit = true;
        give_all_back();
    }
    real_set_memory_fraction(allocator, fraction, device);
}

/* Tests of leaks compare the allocator's figures, so nothing may be withheld when they are read. */
__attribute__((used)) static void *before_device_stats(void)
{
    give_all_back();
    return real_device_stats;
}
ARCH_PREFACED_FUNCTION(torch_device_stats, before_device_stats);
void torch_device_stats(void);

static bool variable_has(const char *name, const char *text)
{
    const char *value = getenv(name);
    return value && strstr(value, text);
}

void strict_requests_wrap(struct vtable *table, const struct torch_slots *slots)
{
    if (!calls_need_device())
        return;
    real_empty_cache = vtable_replace(table, slots->empty_cache, empty_cache);
    real_set_memory_fraction =
        vtable_replace(table, slots->set_memory_fraction, set_memory_fraction);
    real_device_stats = vtable_replace(table, slots->device_stats, torch_device_stats);
    has_limit = variable_has("PYTORCH_ALLOC_CONF", "memory_fraction") ||
                variable_has("PYTORCH_CUDA_ALLOC_CONF", "memory_fraction") ||
                variable_has("PYTORCH_HIP_ALLOC_CONF", "memory_fraction");
    is_switched_off = variable_has("PYTORCH_NO_CUDA_MEMORY_CACHING", "1") ||
                      variable_has("PYTORCH_NO_HIP_MEMORY_CACHING", "1");
}

/* torch.compile counts the blocks of a private pool, and would miss one that was withheld. */
static bool may_change_request(uintptr_t stream)
{
    return !has_limit && !is_switched_off && !capture_is_open() && !private_pool_may_serve(stream);
}

size_t strict_request_padding(uintptr_t stream)
{
    if (!may_change_request(stream))
        return 0;
    IN_ANNOTATION(api)
    {
        return pool_padding(give_back);
    }
    return 0;
}

bool strict_request_withholds(const struct c10_data_ptr *memory, struct range block,
                              uintptr_t stream, int attempt)
{
    bool can_give_back = real_empty_cache && real_set_memory_fraction && real_device_stats;
    if (!can_give_back || attempt >= MOST_ATTEMPTS || memory->context != memory->data ||
        !may_change_request(stream))
        return false;
    deleter = memory->deleter;
    IN_ANNOTATION(api)
    {
        call.stream = stream;
        return pool_must_withhold(&call, block, give_back);
    }
    return false;
}
