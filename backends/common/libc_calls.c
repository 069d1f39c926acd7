/*
 * A system call fails with EFAULT on a closed page, so the pages that it uses are opened first.
 * Each function of libc in the table CALLS gets a wrapper, which runs the function's preparation,
 * calls the real function, and ends the loan of any pages that the preparation has opened.
 *
 * The wrappers are not exported, since only a program whose pages are closed should pay for them,
 * or notice them. Their slots in the loaded files are rewritten instead. Every such function takes
 * at most seven words, so one kind of wrapper serves them all.
 */
#include "backends/common/libc_calls.h"

#include "core/base/compiler.h"
#include "core/base/forks.h"
#include "core/base/lock.h"
#include "core/events/events.h"
#include "core/host/arch.h"
#include "core/host/host_malloc.h"
#include "core/host/modules.h"
#include "shim/loader/imports.h"
#include "shim/loader/symbol_tables.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>

/* A preparation runs before the call, and is given its arguments. It returns a loan, or NULL. */
typedef struct loan *preparation(struct call *call, const uintptr_t *words);

/* Whether the pages of OpenMP's mapped variables may be closed, and not only those of downloads. */
static atomic_bool serves_variables;

/* Only mapped variables need a loan, which takes the lock. */
static struct loan *lend(struct call *call, uintptr_t start, size_t size, enum host_use use)
{
    if (use != HOST_USE_UNKNOWN)
        host_memory_passed_to_system(call, start, size, use == HOST_USE_WRITES);
    return serves_variables ? host_memory_lend(call, start, size, use) : NULL;
}

#define LENDER(name, start, size, use)                                  \
    static struct loan *name(struct call *call, const uintptr_t *words) \
    {                                                                   \
        (void)words;                                                    \
        return lend(call, start, size, use);                            \
    }
LENDER(fills_first, words[0], words[1], HOST_USE_WRITES)
LENDER(fills_second, words[1], words[2], HOST_USE_WRITES)
LENDER(fills_items, words[0], words[1] * words[2], HOST_USE_WRITES)
LENDER(fills_checked_items, words[0], words[2] * words[3], HOST_USE_WRITES)
LENDER(reads_second, words[1], words[2], HOST_USE_READS)
LENDER(reads_items, words[0], words[1] * words[2], HOST_USE_READS)
LENDER(uses_first, words[0], words[1], HOST_USE_UNKNOWN)
LENDER(uses_second, words[1], words[2] + sizeof(long), HOST_USE_UNKNOWN)
LENDER(uses_anything, 0, SIZE_MAX, HOST_USE_UNKNOWN)

/* C++'s streams write a large array as the second of two pieces. */
static struct loan *uses_pieces(struct call *call, const uintptr_t *words, enum host_use use)
{
    struct iovec pieces[4];
    size_t count = (unsigned)words[2] < LENGTH(pieces) ? (unsigned)words[2] : LENGTH(pieces);
    count = host_read(pieces, words[1], count * sizeof *pieces) / sizeof *pieces;
    for (const struct iovec *each = pieces; each < pieces + count; each++)
        host_memory_return(lend(call, (uintptr_t)each->iov_base, each->iov_len, use));
    return uses_anything(call, words);
}

static struct loan *reads_pieces(struct call *call, const uintptr_t *words)
{
    return uses_pieces(call, words, HOST_USE_READS);
}

static struct loan *fills_pieces(struct call *call, const uintptr_t *words)
{
    return uses_pieces(call, words, HOST_USE_WRITES);
}

static struct loan *works_later(struct call *call, const uintptr_t *words)
{
    (void)call, (void)words;
    host_pages_stay_open("the program uses asynchronous I/O, so the host's reads of stale data are "
                         "not checked");
    return NULL;
}

static struct loan *by_number(struct call *call, const uintptr_t *words)
{
    enum { IO_URING_SETUP = 425, IO_URING_REGISTER = 427 }; /* which old headers lack */
    switch (words[0]) {
    case SYS_futex:
    case SYS_gettid:
    case SYS_sched_yield:
    case SYS_sched_getaffinity:
    case SYS_sched_setaffinity:
        return NULL;
    case SYS_io_submit:
    case IO_URING_SETUP ... IO_URING_REGISTER:
        return works_later(call, words);
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
        host_memory_escaped(words[1], words[1] ? words[2] : 0);
        return NULL;
    default:
        return uses_anything(call, words);
    }
}

static struct loan *remaps(struct call *call, const uintptr_t *words)
{
    (void)call;
    host_memory_escaped(words[0], words[1]);
    return NULL;
}

static struct loan *advises(struct call *call, const uintptr_t *words)
{
    host_memory_return(uses_first(call, words));
    return NULL;
}

static struct loan *maps(struct call *call, const uintptr_t *words)
{
    return words[3] & MAP_FIXED ? remaps(call, words) : NULL;
}

/* libc will hand this buffer to the kernel in calls that do not name it. */
static struct loan *buffers_stream(struct call *call, const uintptr_t *words)
{
    (void)call;
    host_memory_escaped(words[1], 1);
    return NULL;
}

static struct loan *unmaps(struct call *call, const uintptr_t *words)
{
    host_memory_unmapping(call, words[0], words[1]);
    return NULL;
}

static struct loan *reallocates(struct call *call, const uintptr_t *words)
{
    if (words[0] && host_object_may_be_mapped(words[0]))
        host_object_freeing(call, words[0]);
    return NULL;
}

static struct loan *masks_signals(struct call *call, const uintptr_t *words)
{
    const sigset_t *mask = (const sigset_t *)words[1];
    bool blocks_faults = (int)words[0] != SIG_UNBLOCK && mask && sigismember(mask, SIGSEGV);
    return blocks_faults ? uses_anything(call, words) : NULL;
}

/* DATA_CALLS are the common calls for I/O. They come first, since downloads need no others. */
/* clang-format off */
#define DATA_CALLS(X) \
    X(read, fills_second) X(pread, fills_second) X(pread64, fills_second) \
    X(__read_chk, fills_second) X(__pread_chk, fills_second) X(__pread64_chk, fills_second) \
    X(recv, fills_second) X(recvfrom, fills_second) \
    X(__recv_chk, fills_second) X(__recvfrom_chk, fills_second) \
    X(readlink, fills_second) X(getdents64, fills_second) X(mq_receive, fills_second) \
    X(mq_timedreceive, fills_second) \
    X(getrandom, fills_first) X(getentropy, fills_first) X(arc4random_buf, fills_first) \
    X(getcwd, fills_first) \
    X(fread, fills_items) X(fread_unlocked, fills_items) \
    X(__fread_chk, fills_checked_items) X(__fread_unlocked_chk, fills_checked_items) \
    X(write, reads_second) X(pwrite, reads_second) X(pwrite64, reads_second) \
    X(send, reads_second) X(sendto, reads_second) X(mq_send, reads_second) \
    X(mq_timedsend, reads_second) \
    X(fwrite, reads_items) X(fwrite_unlocked, reads_items) \
    X(readv, fills_pieces) X(preadv, fills_pieces) X(preadv64, fills_pieces) \
    X(preadv2, fills_pieces) X(preadv64v2, fills_pieces) \
    X(writev, reads_pieces) X(pwritev, reads_pieces) X(pwritev64, reads_pieces) \
    X(pwritev2, reads_pieces) X(pwritev64v2, reads_pieces)
#define CALLS(X) DATA_CALLS(X) \
    X(msgsnd, uses_second) X(msgrcv, uses_second) \
    X(recvmsg, uses_anything) X(recvmmsg, uses_anything) \
    X(sendmsg, uses_anything) X(sendmmsg, uses_anything) X(vmsplice, uses_anything) \
    X(process_vm_readv, uses_anything) X(process_vm_writev, uses_anything) \
    X(mlock, uses_first) X(mlock2, uses_first) X(madvise, advises) \
    X(ibv_reg_mr, uses_second) X(ibv_reg_mr_iova, uses_second) X(ibv_reg_mr_iova2, uses_second) \
    X(dlclose, uses_anything) X(syscall, by_number) \
    X(aio_read, works_later) X(aio_read64, works_later) X(lio_listio, works_later) \
    X(aio_write, works_later) X(aio_write64, works_later) X(lio_listio64, works_later) \
    X(io_submit, works_later) X(io_uring_submit, works_later) \
    X(io_uring_submit_and_wait, works_later) \
    X(mmap, maps) X(mmap64, maps) X(munmap, unmaps) X(mremap, remaps) X(mprotect, remaps) \
    X(setvbuf, buffers_stream) X(setbuf, buffers_stream) X(setbuffer, buffers_stream) \
    X(realloc, reallocates) X(reallocarray, reallocates) \
    X(sigprocmask, masks_signals) X(pthread_sigmask, masks_signals)
/* clang-format on */

typedef uintptr_t function(uintptr_t, ...);

struct redirection {
    const char *name;
    preparation *prepare;
    void *wrapper;
    _Atomic(void *) real;
};

/*
 * A fork holds the core's lock while it waits for malloc's, and malloc may map memory under its
 * own. So the calls that map memory skip their preparation during a fork, which is safe because the
 * fork has opened all pages.
 */
static struct loan *prepare(preparation *how, struct call *call, const uintptr_t *words)
{
    if (core_lock_is_held()) /* by the handler of a fault */
        return NULL;
    if (how != maps && how != remaps && how != unmaps && how != advises)
        return how(call, words);
    if (forks_try_to_hold_off()) {
        how(call, words);
        forks_allow();
    }
    return NULL;
}

static uintptr_t pass_on(const struct redirection *redirection, const uintptr_t *words)
{
    int program_errno = errno;
    struct call call = {.api = redirection->name};
    struct loan *loan = prepare(redirection->prepare, &call, words);
    errno = program_errno;
    uintptr_t result = ((function *)redirection->real)(words[0], words[1], words[2], words[3],
                                                       words[4], words[5], words[6]);
    program_errno = errno;
    host_memory_return(loan);
    errno = program_errno;
    return result;
}

#define INDEX(name, prepare) INDEX_OF_##name,
#define DATA_INDEX(name, prepare) DATA_INDEX_OF_##name,
enum { CALLS(INDEX) INDEX_OF_dlopen, CALL_COUNT };
enum { DATA_CALLS(DATA_INDEX) DATA_CALL_COUNT };
static struct redirection redirections[CALL_COUNT];

/* syscall has a seventh word. For the others it is some word of the caller's frame, and unused. */
#define WRAPPER(name, prepare)                                                                    \
    static uintptr_t wrap_##name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, \
                                 uintptr_t f, uintptr_t g)                                        \
    {                                                                                             \
        return pass_on(&redirections[INDEX_OF_##name], (const uintptr_t[]){a, b, c, d, e, f, g}); \
    }
CALLS(WRAPPER)

/*
 * A newly loaded file's calls are not redirected until the next construct, so all pages are opened.
 * The wrapper then jumps to dlopen, whose search path depends on its return address.
 */
__attribute__((used)) static void *before_dlopen(void)
{
    int program_errno = errno;
    host_pages_open();
    errno = program_errno;
    return redirections[INDEX_OF_dlopen].real;
}
void wrap_dlopen(void);
ARCH_PREFACED_FUNCTION(wrap_dlopen, before_dlopen);

#define ROW(name, prepare) {#name, prepare, wrap_##name},
static struct redirection redirections[CALL_COUNT] = {CALLS(ROW) ROW(dlopen, NULL)};

static void redirect(const struct import *import, void *is_complete)
{
    /*
     * A slot outside the PLT also gives the function's address, which a correct program may
     * compare. That risk is taken only for mapped variables, whose pages correct programs meet.
     */
    if (!import->is_lazy && !serves_variables)
        return;
    for (const struct redirection *each = redirections; each < redirections + CALL_COUNT; each++) {
        if (*each->name != *import->name || !each->real || strcmp(each->name, import->name) != 0)
            continue;
        import_redirect(import, each->real, each->wrapper);
        *(bool *)is_complete &= import->is_relocated;
    }
}

/* Looks up the first `count` calls of the table, and redirects all that have been looked up. */
static void redirect_all(size_t count, _Atomic unsigned long *version_done)
{
    unsigned long version = modules_refresh();
    if (version == *version_done)
        return;
    for (struct redirection *each = redirections; each < redirections + count; each++) {
        struct symbol_search search = {each->name};
        /* Beside another malloc, a file may be bound to either realloc. */
        if (each->real || (each->prepare == reallocates && host_malloc() != MALLOC_GLIBC))
            continue;
        symbol_tables_search(&search);
        each->real = search.first;
    }
    bool is_complete = true;
    imports_visit(redirect, &is_complete);
    if (is_complete)
        *version_done = version;
}

void libc_calls_redirect_for_downloads(void)
{
    static _Atomic unsigned long version_done;
    redirect_all(DATA_CALL_COUNT, &version_done);
}

void libc_calls_redirect_for_variables(void)
{
    static _Atomic unsigned long version_done;
    serves_variables = true;
    redirect_all(CALL_COUNT, &version_done);
}
