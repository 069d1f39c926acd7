/* Most programs use only primary contexts, and then no call takes the lock to look here. */
#include "backends/cuda/context_table.h"

#include "backends/cuda/driver.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"

#include <stdatomic.h>

struct context_row {
    struct entry entry;
    uintptr_t context;
    uintptr_t primary; /* of a green context; else 0 */
};

static PER_PROCESS struct table contexts;
static PER_PROCESS atomic_bool has_contexts;

void cuda_add_context(CUcontext context, CUcontext primary)
{
    SCOPED_LOCK;
    struct context_row *row = table_obtain(&contexts, &context, sizeof(CUcontext), sizeof *row);
    if (row)
        row->primary = (uintptr_t)primary;
    has_contexts = true;
}

void cuda_remove_context(CUcontext context)
{
    SCOPED_LOCK;
    struct context_row *row = table_find(&contexts, &context, sizeof(CUcontext));
    if (row)
        table_remove(&contexts, row, sizeof *row);
}

/* All zeroes for a primary context. */
static struct context_row find(uintptr_t context)
{
    SCOPED_LOCK;
    const struct context_row *row = table_find(&contexts, &context, sizeof context);
    return row ? *row : (struct context_row){0};
}

uintptr_t cuda_separate_context(CUcontext context)
{
    if (!has_contexts)
        return 0;
    struct context_row row = find(context ? (uintptr_t)context : cuda_current_context());
    return row.primary ? 0 : row.context;
}

uintptr_t cuda_owning_context(void)
{
    uintptr_t current = cuda_current_context();
    uintptr_t primary = has_contexts ? find(current).primary : 0;
    return primary ? primary : current;
}

#if CUDA_VERSION >= 12040
CUcontext cuda_context_of_green(CUgreenCtx green)
{
    CUcontext context = NULL;
    if (green)
        DRIVER(cuCtxFromGreenCtx)(&context, green);
    return context;
}
#endif
