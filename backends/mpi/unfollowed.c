/*
 * The MPI calls that take a buffer and are not followed. These hooks only tell the core that the
 * buffer may be used at any time. They pass on a fixed number of words: what lies beyond a call's
 * arguments is the caller's frame, and goes unused.
 */
#include "backends/mpi/hooks.h"

#define WORDS                                                                           \
    (uintptr_t, a), (uintptr_t, b), (uintptr_t, c), (uintptr_t, d), (uintptr_t, e),     \
        (uintptr_t, f), (uintptr_t, g), (uintptr_t, h), (uintptr_t, i), (uintptr_t, j), \
        (uintptr_t, k), (uintptr_t, l), (uintptr_t, m)
typedef int function(PARAMETERS(WORDS));

/* Each call has its buffers among its first six arguments. */
NOINLINE static int pass_on(struct hook *hook, const uintptr_t *words)
{
    enum { WITH_BUFFERS = 6 };
    int program_errno = errno;
    bool is_outermost = message_call_begin();
    for (size_t i = 0; is_outermost && i < WITH_BUFFERS; i++)
        message_passes_unseen(words[i]);
    function *real = hook_next(hook);
    errno = program_errno;
    int result = !real ? -1
                       : real(words[0], words[1], words[2], words[3], words[4], words[5], words[6],
                              words[7], words[8], words[9], words[10], words[11], words[12]);
    if (is_outermost)
        message_call_end();
    return result;
}

#define SYMBOL(name)                                                  \
    EXPORT function name;                                             \
    EXPORT int name(PARAMETERS(WORDS))                                \
    {                                                                 \
        static struct hook hook = {#name, name};                      \
        return pass_on(&hook, (const uintptr_t[]){ARGUMENTS(WORDS)}); \
    }
#define CALL(name) SYMBOL(MPI_##name) SYMBOL(PMPI_##name)
/* MPI 4 has a twin with large counts for most calls, and a persistent one for each collective. */
#define LARGE(name) CALL(name##_c)
#define BOTH(name) CALL(name) LARGE(name)
#define SEND(name, starting_name) LARGE(name) LARGE(starting_name) LARGE(name##_init)
#define COLLECTIVE(name, starting_name) LARGE(name) LARGE(starting_name) BOTH(name##_init)
#define RARE_COLLECTIVE(name, starting_name) BOTH(name) BOTH(starting_name) BOTH(name##_init)

/* clang-format off */
#define FILE_CALLS(verb) \
    BOTH(File_##verb) BOTH(File_##verb##_all) BOTH(File_##verb##_at) BOTH(File_##verb##_at_all) \
    BOTH(File_##verb##_shared)
#define BLOCKING_FILE_CALLS(verb) \
    FILE_CALLS(verb) BOTH(File_##verb##_ordered) BOTH(File_##verb##_all_begin) \
    BOTH(File_##verb##_at_all_begin) BOTH(File_##verb##_ordered_begin)

BOTH(Win_create) CALL(Win_attach) BOTH(Put) BOTH(Rput) BOTH(Get) BOTH(Rget)
BOTH(Accumulate) BOTH(Raccumulate) BOTH(Get_accumulate) BOTH(Rget_accumulate)
CALL(Fetch_and_op) CALL(Compare_and_swap)

BLOCKING_FILE_CALLS(read) BLOCKING_FILE_CALLS(write) FILE_CALLS(iread) FILE_CALLS(iwrite)

BOTH(Pack) BOTH(Unpack) BOTH(Pack_external) BOTH(Unpack_external) BOTH(Reduce_local)

SEND(Send, Isend) SEND(Bsend, Ibsend) SEND(Ssend, Issend) SEND(Rsend, Irsend) SEND(Recv, Irecv)
LARGE(Mrecv) LARGE(Imrecv) LARGE(Sendrecv) LARGE(Sendrecv_replace)
BOTH(Isendrecv) BOTH(Isendrecv_replace) CALL(Psend_init) CALL(Precv_init)

COLLECTIVE(Bcast, Ibcast) COLLECTIVE(Reduce, Ireduce) COLLECTIVE(Allreduce, Iallreduce)
COLLECTIVE(Scan, Iscan) COLLECTIVE(Exscan, Iexscan) COLLECTIVE(Reduce_scatter, Ireduce_scatter)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block)
COLLECTIVE(Gather, Igather) COLLECTIVE(Gatherv, Igatherv)
COLLECTIVE(Scatter, Iscatter) COLLECTIVE(Scatterv, Iscatterv)
COLLECTIVE(Allgather, Iallgather) COLLECTIVE(Allgatherv, Iallgatherv)
COLLECTIVE(Alltoall, Ialltoall) COLLECTIVE(Alltoallv, Ialltoallv)
RARE_COLLECTIVE(Alltoallw, Ialltoallw)
RARE_COLLECTIVE(Neighbor_allgather, Ineighbor_allgather)
RARE_COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv)
RARE_COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall)
RARE_COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv)
RARE_COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw)
    /* clang-format on */
