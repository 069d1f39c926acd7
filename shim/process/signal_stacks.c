/*
 * Interposes pthread_create, to give each thread an alternate signal stack, and sigaltstack, so
 * that the program sees only its own. The system calls are raw: a sanitizer is not ready for a new
 * thread.
 */
#include "shim/process/signal_stacks.h"

#include "core/base/compiler.h"
#include "core/events/events.h"
#include "shim/loader/hook_table.h"
#include "shim/loader/lookup.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    USUAL_SIZE = 1 << 23,  /* as a thread's own stack, since the program's handlers may run here */
    SMALL_SIZE = 1 << 19,  /* where addresses are limited */
    GUARD_PAGE = 1 << 16,  /* the largest page */
    SMALLEST_USABLE = 5120 /* for the kernel's frame, with wide registers, and our handler's */
};

/* It lies at the top of the new thread's signal stack. */
struct thread_start {
    void *(*function)(void *);
    void *argument;
};

static pthread_key_t release_key;
static size_t size;
static atomic_bool is_set_up;
static PER_THREAD char *own_stack;
static PER_THREAD stack_t program_stack; /* what it has set, while ours stands in for that */

static char *map_stack(void)
{
    long start = syscall(SYS_mmap, NULL, GUARD_PAGE + size, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0L);
    if (start == -1)
        return NULL;
    syscall(SYS_madvise, start + GUARD_PAGE, size, MADV_NOHUGEPAGE);
    if (syscall(SYS_mprotect, start + GUARD_PAGE, size, PROT_READ | PROT_WRITE) == 0)
        return (char *)start + GUARD_PAGE;
    syscall(SYS_munmap, start, GUARD_PAGE + size);
    return NULL;
}

static void unmap_stack(char *stack)
{
    syscall(SYS_munmap, stack - GUARD_PAGE, GUARD_PAGE + size);
}

static void stand_in_if_needed(void)
{
    stack_t present;
    if (!own_stack || syscall(SYS_sigaltstack, NULL, &present) != 0 ||
        (!(present.ss_flags & SS_DISABLE) && present.ss_size >= SMALLEST_USABLE))
        return;
    program_stack = present;
    syscall(SYS_sigaltstack, &(stack_t){.ss_sp = own_stack, .ss_size = size}, NULL);
}

static void install(char *stack)
{
    own_stack = stack;
    thread_signal_stack_set((uintptr_t)stack, stack ? size : 0);
    pthread_setspecific(release_key, stack);
    stand_in_if_needed();
}

static void uninstall(void *stack)
{
    stack_t present;
    syscall(SYS_sigaltstack, NULL, &present);
    if (present.ss_sp == stack && syscall(SYS_sigaltstack, &program_stack, NULL) != 0)
        return;
    own_stack = NULL;
    thread_signal_stack_set(0, 0);
    unmap_stack(stack);
}

EXPORT int sigaltstack(const stack_t *restrict wanted, stack_t *restrict old)
{
    if (syscall(SYS_sigaltstack, wanted, old) != 0)
        return -1;
    if (old && own_stack && old->ss_sp == own_stack)
        *old = program_stack;
    if (wanted)
        stand_in_if_needed();
    return 0;
}

static struct thread_start *start_in(char *stack)
{
    return (struct thread_start *)(stack + size) - 1;
}

static void *begin_thread(void *stack)
{
    struct thread_start start = *start_in(stack);
    *start_in(stack) = (struct thread_start){0};
    install(stack);
    thread_started((uintptr_t)start.function);
    return start.function(start.argument);
}

static __typeof__(pthread_create) *real_pthread_create(void)
{
    static _Atomic(__typeof__(pthread_create) *) real;
    if (!real)
        real = lookup_real(RTLD_NEXT, "pthread_create");
    return real;
}

EXPORT int pthread_create(pthread_t *restrict thread, const pthread_attr_t *restrict attributes,
                          void *(*function)(void *), void *restrict argument)
{
    int program_errno = errno;
    char *stack = is_set_up ? map_stack() : NULL;
    errno = program_errno;
    if (stack) {
        *start_in(stack) = (struct thread_start){function, argument};
        if (real_pthread_create()(thread, attributes, begin_thread, stack) == 0)
            return 0;
        unmap_stack(stack); /* its room may be what was lacking */
    }
    return real_pthread_create()(thread, attributes, function, argument);
}

void signal_stacks_set_up(void)
{
    real_pthread_create();
    if (pthread_key_create(&release_key, uninstall) != 0)
        return;
    struct rlimit addresses = {0};
    getrlimit(RLIMIT_AS, &addresses);
    size = addresses.rlim_cur == RLIM_INFINITY ? USUAL_SIZE : SMALL_SIZE;
    is_set_up = true;
    install(map_stack());
}
