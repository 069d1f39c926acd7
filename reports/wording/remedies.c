/* A template's own remedy comes first, then one for the reason, and last one for the kind. */
#include "reports/wording/remedies.h"

#include <string.h>

/* clang-format off */
static const char *const by_kind[FINDING_KIND_COUNT + 1] = {
    [FINDING_LEAK] = "free it on every path, or give it to an object whose destructor does",
    [FINDING_HELD_AT_EXIT] = "none is needed, unless it should have been given back earlier",
    [FINDING_RESOURCE_LEAK] = "destroy it after its last use, or make one and reuse it",
    [FINDING_OUT_OF_MEMORY] = "ask for less, or first free what the largest holders keep",
    [FINDING_DOUBLE_FREE] = "give the block one owner, and clear the pointer when it is freed",
    [FINDING_INVALID_FREE] = "free only the very address that the allocation returned",
    [FINDING_MISMATCHED_FREE] = "free it with the call that matches the one that made it",
    [FINDING_USE_AFTER_FREE] = "free it after its last use, or update the stale pointer",
    [FINDING_OUT_OF_BOUNDS] = "check the index or the count against the size that was allocated",
    [FINDING_COPY_DIRECTION] = "swap the pointers or the direction, or let the runtime infer it",
    [FINDING_HOST_ACCESSED_DEVICE] = "copy it to the host first, or use managed memory",
    [FINDING_DEVICE_ACCESSED_HOST] = "give the kernel a copy on the GPU; in a lambda, capture by value and not `this`",
    [FINDING_WRONG_DEVICE] = "select the GPU that has the memory, or enable peer access",
    [FINDING_UNINITIALIZED_READ] = "write or clear it before it is read",
    [FINDING_STREAM_RACE] = "make the later work wait for the earlier, with an event or a synchronisation",
    [FINDING_INVALID_LAUNCH] = "keep the launch within the limit, and check the error that it returns",
    [FINDING_KERNEL_FAULT] = "check the kernel's indices and pointers; a stricter mode, or fence=1, says more",
    [FINDING_CRASH] = "begin at the first frame of this stack that is yours",
    [FINDING_UNMET_EXPECTATION] = "check that the test still provokes it, in a mode that finds it",
};

#define SKIP_LAUNCH "skip the launch when there is no work"
#define CHECK_COPY "check the copy's size and offset; sizes are in bytes, and not in elements"

static const char *const by_reason[REASON_COUNT + 1] = {
    [REASON_LEAK_RESET] = "free it before the reset",
    [REASON_LEAK_FAILED_FREE] = "check the error that the free returns, and mend its cause",
    [REASON_LEAK_MAPPING] = "match each target enter data with a target exit data",
    [REASON_LEAK_FINALIZE] = "put the View in a scope that ends before Kokkos::finalize",
    [REASON_HELD_AT_EXIT_MALLOC] = "run it with glibc's malloc, to learn whether it has leaked",
    [REASON_INVALID_FREE_RESET] = "free it before the reset, or not at all",
    [REASON_INVALID_FREE_GLOBAL] = "drop the free: the variable lasts as long as its module",
    [REASON_MISMATCHED_FREE_DEVICE] = "name the device that it was allocated on",
    [REASON_OUT_OF_BOUNDS_OVERRUN] = CHECK_COPY,
    [REASON_OUT_OF_BOUNDS_UNDERRUN] = CHECK_COPY,
    [REASON_OUT_OF_BOUNDS_UNRECORDED] = CHECK_COPY,
    [REASON_OUT_OF_BOUNDS_ARRAY] = "check the copy's extent and position against the array's",
    [REASON_OUT_OF_BOUNDS_WILD] = "check that the pointer is set, and that its allocation succeeded",
    [REASON_STREAM_RACE_CHANGED] = "wait for the copy before the buffer is filled again, or alternate between two",
    [REASON_STREAM_RACE_CHANGED_PAGEABLE] = "wait for the copy before the buffer is filled again",
    [REASON_STREAM_RACE_DOWNLOAD] = "wait for the copy's stream or event before the host uses the buffer",
    [REASON_INVALID_LAUNCH_EMPTY_BLOCK] = SKIP_LAUNCH,
    [REASON_INVALID_LAUNCH_EMPTY_GRID] = SKIP_LAUNCH,
    [REASON_INVALID_LAUNCH_SHARED_MEMORY] = "ask for less, or raise the kernel's limit with cudaFuncSetAttribute or HIP's like",
    [REASON_CRASH_STACK_OVERFLOW] = "bound the recursion, or move large arrays off the stack",
};
/* clang-format on */

static bool is_copy_of_mapping(const struct finding *finding)
{
    return finding->subject &&
           same_text(finding->subject->type, allocation_kind_name(BLOCK_VARIABLE)) &&
           finding->kind == FINDING_OUT_OF_BOUNDS && finding_detail(finding, "side");
}

static const char *usual_remedy(const struct finding *finding)
{
    if (finding_is_past_limit(finding))
        return "fix the findings that are shown, and run it again";
    if (is_copy_of_mapping(finding))
        return "keep the array section within the one that was mapped; it is [first:length]";
    if (finding->kind == FINDING_DEVICE_ACCESSED_HOST && same_text(finding->kernel, REGION_KERNEL))
        return "map what the pointer points to, with an array section: map(pointer[0:length])";
    return by_reason[finding->reason] ? by_reason[finding->reason] : by_kind[finding->kind];
}

void remedies_apply(struct storage *storage, struct finding *finding)
{
    if (!remedy_of(finding) && usual_remedy(finding))
        texts_add(storage, &finding->explanation, REMEDY "%s", usual_remedy(finding));
}

const char *remedy_of_kind(enum finding_kind kind)
{
    return by_kind[kind];
}

const char *remedy_of(const struct finding *finding)
{
    FOR_EACH(sentence, finding->explanation) {
        if (begins_with(*sentence, REMEDY))
            return *sentence + strlen(REMEDY);
    }
    return NULL;
}
