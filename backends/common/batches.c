/* Reads CUmemcpyAttributes and hipMemcpyAttributes, which older headers lack. */
#include "backends/common/batches.h"

#include "core/events/events.h"

struct batch_attributes {
    int source_order, hints[4];
    unsigned flags;
};

enum { SOURCE_READ_DURING_CALL = 2 };

int batch_source_order(const void *attributes, const size_t *starts, size_t count, size_t member)
{
    if (!attributes || !count)
        return 0;
    size_t index = 0;
    while (starts && index + 1 < count && starts[index + 1] <= member)
        index++;
    return ((const struct batch_attributes *)attributes)[index].source_order;
}

void batch_member_copied(struct call *call, struct copy copy, int source_order,
                         enum outcome outcome)
{
    copy.reads_later = source_order && source_order != SOURCE_READ_DURING_CALL;
    copy.is_async = copy.is_deferred = true;
    copy_begin(call, &copy);
    copy_end(call, &copy, outcome);
}
