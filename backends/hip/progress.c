/* Adds HIP's rules for memsets and for synchronous memory to those that all runtimes share. */
#include "backends/hip/progress.h"

#include "core/base/compiler.h"
#include "core/events/events.h"

#include <stdatomic.h>

/* The runtime's rules for such memory differ from release to release. */
static PER_PROCESS atomic_bool has_synchronous_memory;

void hip_note_synchronous_memory(void)
{
    has_synchronous_memory = true;
}

enum progress hip_progress(const struct call *call, const struct copy *copy)
{
    (void)call;
    enum progress usual = copy_usual_progress(copy);
    if (copy->is_async || usual != COPY_QUEUED)
        return usual;
    struct allocation_facts block;
    bool is_at_start =
        query_live_block(copy->to.address, &block) && block.start == copy->to.address;
    /* A memset returns early only if it begins where its allocation does. */
    return has_synchronous_memory || (copy->is_memset && !is_at_start) ? COPY_MAY_BE_OVER : usual;
}
