/*
 * Hooks on the calls that start, test and complete requests. A completed request's handle may go to
 * another thread at once. So requests leave the table before such a call, and those that are still
 * there afterwards are put back.
 */
#include "backends/mpi/requests.h"

#include "backends/mpi/hooks.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/tracking.h"

#include <stdlib.h>

struct request {
    struct entry entry;
    mpi_handle handle;
    struct exchange exchange;
    bool is_persistent;
};

static PER_PROCESS struct table requests;

/* Takes the request out of the table. NULL if the handle is not in it. */
static struct request *take(mpi_handle handle)
{
    SCOPED_LOCK;
    struct request *request = table_find(&requests, &handle, sizeof handle);
    if (request)
        table_detach(&requests, request);
    return request;
}

static void put_back(struct request *request)
{
    SCOPED_LOCK;
    if (request)
        table_attach(&requests, request, sizeof request->handle);
}

static void discard(struct request *request)
{
    SCOPED_LOCK;
    arena_free(request, sizeof *request);
}

void requests_add(const void *handle, const struct exchange *exchange, bool is_persistent)
{
    mpi_handle key = mpi_handle_at(handle, 0);
    /* Open MPI and MPICH both give the same handle to every send that completes at once. */
    struct request *request = take(key);
    if (request)
        exchange_complete(&request->exchange, NULL);
    SCOPED_LOCK;
    request = request ? request : arena_allocate(sizeof *request);
    if (!request)
        return;
    *request =
        (struct request){.handle = key, .exchange = *exchange, .is_persistent = is_persistent};
    table_attach(&requests, request, sizeof key);
}

/* The requests of one call, and where their statuses go. */
struct completion {
    int count;
    struct request **requests; /* NULL if there is nothing to do */
    char *statuses;
    struct request *few_requests[16];
    _Alignas(size_t) char few_statuses[16 * LARGEST_STATUS];
    void *memory;
};

/* Returns the statuses to pass on: ours, if a receive needs one and the program wants none. */
static void *completion_begin(struct completion *completion, int count, const void *handles,
                              void *statuses)
{
    bool are_few = count <= (int)LENGTH(completion->few_requests), needs_statuses = false;
    completion->memory = are_few ? NULL : calloc(count, sizeof(void *) + LARGEST_STATUS);
    completion->requests = are_few ? completion->few_requests : completion->memory;
    completion->count = completion->requests && handles ? count : 0;
    if (!completion->requests)
        tracking_fail(OUT_OF_OWN_MEMORY);
    for (int i = 0; i < completion->count; i++) {
        struct request *request = completion->requests[i] = take(mpi_handle_at(handles, i));
        needs_statuses |= request && request->exchange.has_status;
    }
    if (statuses == mpi_abi.no_status && needs_statuses)
        statuses = are_few ? completion->few_statuses : (char *)(completion->requests + count);
    completion->statuses = statuses == mpi_abi.no_status ? NULL : statuses;
    return statuses;
}

static void complete(struct completion *completion, int index, int position)
{
    struct request *request =
        index >= 0 && index < completion->count ? completion->requests[index] : NULL;
    if (!request)
        return;
    const char *statuses = completion->statuses;
    exchange_complete(&request->exchange,
                      statuses ? statuses + position * mpi_abi.status_size : NULL);
    if (request->is_persistent)
        return;
    discard(request);
    completion->requests[index] = NULL;
}

/* After an error nothing says which requests are complete, so none is followed any further. */
static int completion_end(struct completion *completion, int result)
{
    for (int i = 0; i < completion->count; i++) {
        struct request *request = completion->requests[i];
        if (request && result != MPI_DONE)
            exchange_abandon(&request->exchange, false);
        if (request && result != MPI_DONE && !request->is_persistent)
            discard(request);
        else
            put_back(request);
    }
    free(completion->memory);
    return result;
}

/* After success, `how_many` requests are complete. Status `i` belongs to the request `which`. */
#define COMPLETING_HOOK(name, count, how_many, which, ...)                  \
    MPI_HOOK(name, __VA_ARGS__, (void *, statuses))                         \
    {                                                                       \
        struct completion completion;                                       \
        statuses = completion_begin(&completion, count, handles, statuses); \
        int result = FORWARD(ARGUMENTS(__VA_ARGS__), statuses);             \
        for (int i = 0; result == MPI_DONE && i < (how_many); i++)          \
            complete(&completion, which, i);                                \
        return completion_end(&completion, result);                         \
    }
#define LIST (int, count), (void *, handles)

COMPLETING_HOOK(Wait, 1, 1, 0, (void *, handles))
COMPLETING_HOOK(Test, 1, *flag != 0, 0, (void *, handles), (int *, flag))
COMPLETING_HOOK(Waitall, count, count, i, LIST)
COMPLETING_HOOK(Testall, count, *flag ? count : 0, i, LIST, (int *, flag))
COMPLETING_HOOK(Waitany, count, 1, *index, LIST, (int *, index))
COMPLETING_HOOK(Testany, count, *flag != 0, *index, LIST, (int *, index), (int *, flag))
COMPLETING_HOOK(Waitsome, count, *done, indices[i], LIST, (int *, done), (int *, indices))
COMPLETING_HOOK(Testsome, count, *done, indices[i], LIST, (int *, done), (int *, indices))

MPI_HOOK(Request_get_status, (mpi_handle, handle), (int *, flag), (void *, status))
{
    struct completion completion;
    mpi_handle handles[] = {mpi_clean(handle)};
    status = completion_begin(&completion, 1, handles, status);
    int result = FORWARD(handle, flag, status);
    if (result == MPI_DONE && *flag)
        complete(&completion, 0, 0);
    return completion_end(&completion, result);
}

MPI_HOOK(Request_free, (void *, handle))
{
    struct request *request = handle ? take(mpi_handle_at(handle, 0)) : NULL;
    if (request) {
        exchange_abandon(&request->exchange, true);
        discard(request);
    }
    return FORWARD(handle);
}

static void start(struct call *call, int count, const void *handles, const void *real)
{
    for (int i = 0; handles && i < count; i++) {
        struct request *request = take(mpi_handle_at(handles, i));
        if (request && request->is_persistent) {
            exchange_complete(&request->exchange, NULL);
            exchange_begin(call, &request->exchange, real);
        }
        put_back(request);
    }
}

/* Open MPI may replace the handle of a request that it starts again. */
static void follow_handles(int count, const mpi_handle *before, const void *handles)
{
    for (int i = 0; i < count; i++) {
        struct request *request = before[i] == mpi_handle_at(handles, i) ? NULL : take(before[i]);
        if (request)
            request->handle = mpi_handle_at(handles, i);
        put_back(request);
    }
}

/* The caller frees the copy, which is NULL if there are no handles or no memory. */
static mpi_handle *copy_handles(int count, const void *handles)
{
    mpi_handle *copy = count > 0 && handles ? calloc(count, sizeof *copy) : NULL;
    for (int i = 0; copy && i < count; i++)
        copy[i] = mpi_handle_at(handles, i);
    return copy;
}

#define STARTING_HOOK(name, count, ...)                        \
    MPI_HOOK(name, __VA_ARGS__)                                \
    {                                                          \
        mpi_handle *before = copy_handles(count, handles);     \
        start(call, count, handles, real);                     \
        int result = FORWARD(ARGUMENTS(__VA_ARGS__));          \
        follow_handles(before ? (count) : 0, before, handles); \
        free(before);                                          \
        return result;                                         \
    }

STARTING_HOOK(Start, 1, (void *, handles))
STARTING_HOOK(Startall, count, LIST)
