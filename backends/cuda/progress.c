/* Follows the section "API synchronization behavior" of the driver's manual. */
#include "backends/cuda/progress.h"

#include "backends/cuda/driver.h"
#include "core/base/compiler.h"
#include "core/events/events.h"

#include <stdatomic.h>

enum { CONTEXT_SYNC_MEMOPS = 0x80 }; /* CU_CTX_SYNC_MEMOPS, from CUDA 12.1 */

/* While this is false, no copy needs to ask the driver about its memory. */
static PER_PROCESS atomic_bool has_synchronous_memory;

static unsigned context_flags(void)
{
    unsigned flags = 0;
    DRIVER(cuCtxGetFlags)(&flags);
    return flags;
}

void cuda_note_synchronous_memory(void)
{
    has_synchronous_memory = true;
}

CUresult cuda_make_context_synchronous(void)
{
    typedef CUresult flags_setter(unsigned);
    return DRIVER_AS(flags_setter *, "cuCtxSetFlags")(context_flags() | CONTEXT_SYNC_MEMOPS);
}

static bool is_synchronous(const struct side *side)
{
    CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_SYNC_MEMOPS;
    unsigned is = 0;
    if (has_synchronous_memory && side->stated != STATED_ARRAY && side->place.space == SPACE_DEVICE)
        DRIVER(cuPointerGetAttributes)(1, &asked, (void *[]){&is}, side->address);
    return is;
}

static bool always_waits(const struct copy *copy)
{
    return context_flags() & CONTEXT_SYNC_MEMOPS || is_synchronous(&copy->to) ||
           (!copy->is_memset && is_synchronous(&copy->from));
}

enum progress cuda_progress(const struct call *call, const struct copy *copy)
{
    (void)call;
    if (!copy->is_memset && side_is_on_host(&copy->from) && side_is_on_host(&copy->to))
        return COPY_OVER;
    enum progress usual = copy_usual_progress(copy);
    bool is_staged = !copy->is_memset && copy->from.place.space == SPACE_HOST &&
                     copy->to.place.space == SPACE_DEVICE;
    if (copy->is_async || (usual == COPY_OVER && !is_staged))
        return usual;
    return always_waits(copy) ? COPY_OVER : is_staged ? COPY_STAGED : usual;
}
