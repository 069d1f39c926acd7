/* Stops threads with ptrace, as LeakSanitizer does: a signal would run on the program's stacks. */
#include "core/host/thread_list.h"

#include "core/base/writer.h"
#include "core/host/scratch.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NAP_NANOSECONDS = 100000, MOST_NAPS = 20000 };

/*
 * The kernel knows where each thread's list of robust mutexes is, or says 0 once the thread ends.
 * The list lies in glibc's descriptor of the thread, so its address gives the thread pointer.
 */
static uintptr_t robust_list_of(long id)
{
    uintptr_t head = 0;
    syscall(SYS_get_robust_list, id, &head, &(size_t){0});
    return head;
}

struct thread_list thread_list_begin(struct scratch *scratch,
                                     bool (*is_foreign)(const struct thread *))
{
    struct thread caller = {.id = syscall(SYS_gettid),
                            .pointer = (uintptr_t)__builtin_thread_pointer()};
    caller.is_main = caller.id == getpid();
    return (struct thread_list){.scratch = scratch,
                                .process = getpid(),
                                .caller = caller,
                                .list_offset = robust_list_of(0) - caller.pointer,
                                .is_foreign = is_foreign};
}

static void add(struct thread_list *list, long id)
{
    for (const struct thread *known = list->others; known; known = known->next)
        if (known->id == id)
            return;
    uintptr_t head = id && id != list->caller.id ? robust_list_of(id) : 0;
    struct thread *thread = head ? scratch_allocate(list->scratch, sizeof *thread) : NULL;
    if (thread) {
        *thread =
            (struct thread){.next = list->others, .id = id, .pointer = head - list->list_offset};
        thread->is_main = id == list->process;
        thread->is_foreign = !thread->is_main && list->is_foreign(thread);
        list->others = thread;
    }
}

bool thread_list_update(struct thread_list *list)
{
    char path[64];
    struct writer out = writer_open(path, sizeof path, WRITER_NO_FILE);
    writer_format(&out, "/proc/%ld/task", list->process);
    long folder = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), size = 0;
    _Alignas(struct dirent64) char entries[2048] = "";
    while ((size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (const char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen)
            add(list, strtol(at + offsetof(struct dirent64, d_name), NULL, 10));
    }
    syscall(SYS_close, folder);
    return size == 0;
}

bool thread_list_has_others(const struct thread_list *list)
{
    for (const struct thread *thread = list->others; thread; thread = thread->next)
        if (!thread->is_foreign)
            return true;
    return false;
}

static bool trace(long request, const struct thread *thread, uintptr_t address, uintptr_t data)
{
    return syscall(SYS_ptrace, request, thread->id, address, data) == 0;
}

static void read_registers(struct thread *thread)
{
    struct user_regs_struct registers = {0};
    struct iovec vector = {&registers, sizeof registers};
    if (!trace(PTRACE_GETREGSET, thread, NT_PRSTATUS, (uintptr_t)&vector))
        return;
    __builtin_memcpy(thread->registers, &registers, sizeof registers);
#ifdef __x86_64__
    enum { RED_ZONE = 128, RESTART_UNLESS_HANDLED = 514 };
    bool is_in_system_call = (long)registers.orig_rax >= 0;
    thread->stack_pointer = registers.rsp - RED_ZONE;
    thread->frame.pc = registers.rip;
    thread->frame.sp = registers.rsp;
    thread->frame.fp = registers.rbp;
    /* A few calls, such as epoll_wait, fail when their thread is stopped. This restarts them. */
    if (is_in_system_call && (long)registers.rax == -EINTR) {
        registers.rax = -RESTART_UNLESS_HANDLED;
        trace(PTRACE_SETREGSET, thread, NT_PRSTATUS, (uintptr_t)&vector);
    }
#else
    thread->stack_pointer = thread->frame.sp = registers.sp;
    thread->frame.pc = registers.pc;
    thread->frame.fp = registers.regs[29];
    thread->frame.link = registers.regs[30];
#endif
}

/* A thread that is deep in a driver may never stop. */
static void await_stop(struct thread *thread, int *naps)
{
    int status = 0;
    long changed = 0;
    while (!(changed = syscall(SYS_wait4, thread->id, &status, __WALL | WNOHANG, NULL)) &&
           ++*naps < MOST_NAPS)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    if (changed <= 0 || !WIFSTOPPED(status))
        return;
    bool is_our_interrupt = status >> 16; /* a ptrace event, where a signal has none */
    thread->signal = is_our_interrupt ? 0 : WSTOPSIG(status);
    read_registers(thread);
}

void thread_list_stop(struct thread_list *list)
{
    int naps = 0;
    /* Until a thread has stopped, it can start another. */
    for (const struct thread *done = NULL; done != list->others && !list->was_refused;) {
        for (struct thread *thread = list->others; thread != done; thread = thread->next) {
            if (thread->is_foreign)
                continue;
            thread->is_traced =
                trace(PTRACE_SEIZE, thread, 0, 0) && trace(PTRACE_INTERRUPT, thread, 0, 0);
            list->was_refused |= !thread->is_traced && errno != ESRCH && robust_list_of(thread->id);
        }
        for (struct thread *thread = list->others; thread != done; thread = thread->next)
            if (thread->is_traced)
                await_stop(thread, &naps);
        done = list->others;
        thread_list_update(list);
    }
}

void thread_list_resume(struct thread_list *list)
{
    for (struct thread *thread = list->others; thread; thread = thread->next) {
        if (thread->is_traced)
            trace(PTRACE_DETACH, thread, 0, thread->signal);
        thread->is_traced = false;
    }
}

void thread_list_permit_tracing(void)
{
    syscall(SYS_prctl, PR_SET_PTRACER, (long)getpid(), 0L, 0L, 0L);
}
