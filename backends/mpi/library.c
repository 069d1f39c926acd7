/* Tells the two kinds of MPI apart by their symbols, and calls them by their PMPI names. */
#include "backends/mpi/library.h"

#include "core/base/lock.h"
#include "core/base/tracking_state.h"
#include "core/events/events.h"
#include "core/host/executable.h"
#include "core/host/modules.h"
#include "shim/loader/symbol_tables.h"

#include <stdatomic.h>
#include <string.h>

struct mpi_abi mpi_abi;

static struct {
    int (*Type_size_x)(mpi_handle, int64_t *);
    int (*Type_get_extent)(mpi_handle, int64_t *, int64_t *);
    int (*Type_get_true_extent)(mpi_handle, int64_t *, int64_t *);
    int (*Comm_rank)(mpi_handle, int *);
    int (*Comm_size)(mpi_handle, int *);
    int (*Comm_test_inter)(mpi_handle, int *);
    int (*Get_elements_x)(const void *, mpi_handle, int64_t *);
    int (*Test_cancelled)(const void *, int *);
} pmpi;
static const char *library;

/* The first definition counts, since a program may hold the one copy of the library's variable. */
static void *symbol(const char *name, const char *file)
{
    struct symbol_search search = {name, .library = file};
    symbol_tables_search(&search);
    return search.first;
}

static bool bind_functions(void)
{
#define BIND(name) (pmpi.name = symbol("PMPI_" #name, NULL))
    return BIND(Type_size_x) && BIND(Type_get_extent) && BIND(Type_get_true_extent) &&
           BIND(Comm_rank) && BIND(Comm_size) && BIND(Comm_test_inter) && BIND(Get_elements_x) &&
           BIND(Test_cancelled);
}

static bool identify(void)
{
    library = bind_functions() ? symbol_tables_file_of(pmpi.Comm_rank) : NULL;
    if (!library || strstr(basename(library), "_abi")) /* the standard's own has other constants */
        return false;
    if (symbol("ompi_mpi_comm_world", library))
        mpi_abi =
            (struct mpi_abi){.handle_size = sizeof(void *),
                             .status_size = 24,
                             .no_process = -2,
                             .in_place = (void *)1,
                             .no_status = NULL,
                             .no_type = (mpi_handle)symbol("ompi_mpi_datatype_null", NULL),
                             .no_communicator = (mpi_handle)symbol("ompi_mpi_comm_null", NULL),
                             .byte_type = (mpi_handle)symbol("ompi_mpi_byte", NULL)};
    else if (symbol("MPIR_Dup_fn", library))
        mpi_abi = (struct mpi_abi){.handle_size = sizeof(int),
                                   .status_size = 20,
                                   .no_process = -1,
                                   .in_place = (void *)-1,
                                   .no_status = (void *)1,
                                   .no_type = 0x0c000000,
                                   .no_communicator = 0x04000000,
                                   .byte_type = 0x4c00010d};
    return mpi_abi.handle_size;
}

/* Network libraries are assumed to serve only MPI, unless the executable calls them itself. */
static void look_for_other_users(void)
{
    static atomic_bool has_looked;
    if (!tracking.used || has_looked || atomic_exchange(&has_looked, true))
        return;
    static const char *const calls[] = {"ibv_open_device", "ucp_init_version", "fi_getinfo",
                                        "gdr_open", NULL};
    for (const char *const *call = calls; *call; call++)
        if (executable_calls(*call))
            messages_pass_unseen(
                "the program uses the network beside MPI, so any GPU memory may be "
                "read or written unseen");
}

/* This needs no lock, since threads that race work out the same answer. */
bool mpi_is_known(void)
{
    static _Atomic enum { UNASKED, KNOWN, UNKNOWN } answer;
    if (answer == UNASKED) {
        answer = identify() ? KNOWN : UNKNOWN;
        if (answer == UNKNOWN)
            messages_pass_unseen(
                "this MPI is neither Open MPI nor of MPICH's kind, so its messages "
                "are not checked");
    }
    look_for_other_users();
    return answer == KNOWN;
}

bool mpi_owns(const void *function)
{
    return symbol_tables_file_of(function) == library;
}

/* With one of these transports loaded, device memory works whatever MPI says of its support. */
static bool has_gpu_transport(void)
{
    static const char *const transports[] = {"libuct_cuda", "libuct_rocm", "libmpi_gtl", NULL};
    modules_refresh();
    SCOPED_LOCK;
    return modules_include_any(transports);
}

enum answer { UNASKED, SAYS_NOTHING, SAYS_NO, SAYS_YES };

static enum answer ask(const char *question)
{
    int (*query)(void) = symbol(question, library);
    return !query ? SAYS_NOTHING : query() ? SAYS_YES : SAYS_NO;
}

/* OpenMP may run on either vendor's GPU, so it takes the more favourable answer. */
bool mpi_denies_memory_of(const struct backend *backend)
{
    static _Atomic enum answer of_cuda, of_hip;
    if (of_cuda == UNASKED) {
        bool works = has_gpu_transport();
        enum answer hip = ask("MPIX_Query_hip_support");
        of_hip = works ? SAYS_YES : hip == SAYS_NOTHING ? ask("MPIX_Query_rocm_support") : hip;
        of_cuda = works ? SAYS_YES : ask("MPIX_Query_cuda_support");
    }
    if (strcmp(backend->name, "hip") == 0)
        return of_hip == SAYS_NO;
    return of_cuda == SAYS_NO && (strcmp(backend->name, "cuda") == 0 || of_hip != SAYS_YES);
}

mpi_handle mpi_handle_at(const void *handles, size_t index)
{
    return mpi_abi.handle_size == sizeof(uint32_t) ? ((const uint32_t *)handles)[index]
                                                   : ((const mpi_handle *)handles)[index];
}

/* MPI would abort if we asked about a null handle, while the program's own call may only fail. */
struct mpi_type mpi_type_of(mpi_handle type)
{
    struct mpi_type facts = {0};
    int64_t lower_bound = 0;
    bool is_valid = mpi_clean(type) && mpi_clean(type) != mpi_abi.no_type &&
                    pmpi.Type_size_x(type, &facts.size) == MPI_DONE && facts.size > 0 &&
                    pmpi.Type_get_extent(type, &lower_bound, &facts.extent) == MPI_DONE &&
                    pmpi.Type_get_true_extent(type, &facts.first, &facts.length) == MPI_DONE;
    return is_valid ? facts : (struct mpi_type){0};
}

struct mpi_group mpi_group_of(mpi_handle communicator)
{
    struct mpi_group group = {0};
    int is_inter = 0;
    bool is_valid = mpi_clean(communicator) && mpi_clean(communicator) != mpi_abi.no_communicator &&
                    pmpi.Comm_test_inter(communicator, &is_inter) == MPI_DONE &&
                    pmpi.Comm_rank(communicator, &group.rank) == MPI_DONE &&
                    pmpi.Comm_size(communicator, &group.size) == MPI_DONE;
    group.is_inter = is_inter;
    return is_valid ? group : (struct mpi_group){0};
}

size_t mpi_bytes_received(const void *status)
{
    int is_cancelled = 0;
    int64_t bytes = -1;
    if (pmpi.Test_cancelled(status, &is_cancelled) == MPI_DONE && is_cancelled)
        return 0;
    return pmpi.Get_elements_x(status, mpi_abi.byte_type, &bytes) == MPI_DONE && bytes >= 0
               ? (size_t)bytes
               : SIZE_MAX;
}
