/* A library may have hundreds of unchecked kernels, so only those that ran most are named. */
#include "reports/wording/kernel_coverage.h"

#include "reports/support/fail.h"
#include "reports/symbols/cxx_names.h"
#include "reports/wording/wording.h"

#include <stdlib.h>

/* clang-format off */
static const char *const explanations[OBSTACLE_COUNT] = {
    [OBSTACLE_NO_PTX] = "it has no PTX, as libraries mostly do not; build your own with -arch=sm_XX or -lineinfo",
    [OBSTACLE_OTHER_PTX] = "its PTX is for another architecture than the code that runs; add code=compute_XX for this GPU, or -lineinfo",
    [OBSTACLE_UNREADABLE] = "its PTX could not be read; a newer spacesan may know it",
    [OBSTACLE_FUNCTION_POINTER] = "it uses function pointers or virtual functions; calls that the compiler can resolve are checked",
    [OBSTACLE_FOREIGN_SYMBOL] = "it uses code without PTX, such as the device runtime's; build all that it links with PTX",
    [OBSTACLE_CONSTRUCT] = "it has a construct that cannot be rewritten, such as a texture reference or setmaxnreg",
    [OBSTACLE_TOO_LARGE] = "it has over 4,096 accesses, whose checks would take minutes to compile; name it in kernels= to have it checked all the same",
    [OBSTACLE_NOT_COMPILED] = "the driver did not compile it with checks; the driver must be as new as the toolkit, and allow its JIT",
    [OBSTACLE_DOES_NOT_FIT] = "it could not be launched with checks; try smaller blocks, or a smaller cooperative grid",
    [OBSTACLE_OTHER_CONTEXT] = "it runs in another context than the one that was current; give each GPU a graph of its own",
    [OBSTACLE_NOT_CHOSEN] = "the option kernels= leaves it out",
    [OBSTACLE_NOT_CUDA] = "it is HIP's or OpenMP's, for which deep mode is strict mode",
    [OBSTACLE_SOME_ACCESSES] = "it has accesses that are left alone, such as a tensor map's copies or a cluster's shared memory",
    [OBSTACLE_SYNCHRONISATION] = "its races were not checked: it synchronises in a way that is not modelled, such as mbarrier or a loop on an atomic",
    [OBSTACLE_NO_SHADOW] = "its shared memory was checked only for bounds: the other checks need three times as much",
};
/* clang-format on */

const char *obstacle_explanation(enum obstacle obstacle)
{
    return explanations[obstacle];
}

char *kernel_coverage_share(const struct report *report)
{
    long long all = report->totals.launches, checked = report->totals.launches_checked.value;
    if (!report->totals.launches_checked.is_set || all <= 0)
        return NULL;
    checked = checked < all ? checked : all; /* a graph's kernels count though they are disabled */
    /* Rounded down, so that 100% means all. */
    return format("Of %s, %lld (%d%%) ran with checks inside", wording_count(all, "launch").text,
                  checked, (int)(100 * (double)checked / (double)all));
}

static int most_launches_first(const void *first, const void *second)
{
    return descending(((const struct unchecked_kernel *)first)->launches,
                      ((const struct unchecked_kernel *)second)->launches);
}

static char *sentence_for(struct unchecked_kernels rows, enum obstacle obstacle)
{
    enum { MOST_NAMED = 3 };
    long long launches = 0;
    FOR_EACH(row, rows) {
        launches = sum_of(launches, row->launches);
    }
    struct text_stream sentence;
    FILE *out = text_stream_open(&sentence);
    fprintf(out, "%s %s of",
            obstacle < FIRST_PARTIAL_OBSTACLE ? "Not checked inside:" : "Checked in part:",
            wording_count(launches, "launch").text);
    for (size_t i = 0; i < rows.count && i < MOST_NAMED; i++) {
        char *name = shorten_name(rows.items[i].kernel);
        fprintf(out, "%s `%s`", i ? "," : "", name);
        free(name);
    }
    if (rows.count > MOST_NAMED)
        fprintf(out, " and %zu more", rows.count - MOST_NAMED);
    fprintf(out, " (%s)", explanations[obstacle]);
    return text_stream_close(&sentence);
}

struct texts kernel_coverage_gaps(struct storage *storage, const struct report *report)
{
    struct texts gaps = {0};
    for (enum obstacle obstacle = OBSTACLE_NONE + 1; obstacle < OBSTACLE_COUNT; obstacle++) {
        struct unchecked_kernels rows = {0};
        FOR_EACH(row, report->unchecked_kernels) {
            if (same_text(row->reason, obstacle_name(obstacle)))
                APPEND(storage, rows, *row);
        }
        SORT(rows, most_launches_first);
        if (rows.count)
            APPEND(storage, gaps, storage_take_text(storage, sentence_for(rows, obstacle)));
    }
    return gaps;
}
