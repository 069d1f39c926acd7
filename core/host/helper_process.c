/* Calls glibc by its inner names, since the sanitizers and spacesan itself interpose the others. */
#include "core/host/helper_process.h"

#include "core/base/compiler.h"
#include "core/host/scratch.h"

#include <errno.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

extern int __clone(int (*run)(void *), void *stack, int flags, void *data, ...);
extern int __sigaction(int number, const struct sigaction *action, struct sigaction *before);

enum { STACK_SIZE = 1 << 18 };

struct task {
    void (*job)(void *);
    void *data;
    unsigned seconds;
};

static bool is_in_helper;
static jmp_buf *after_fault;

static void mask_signals(int how, uint64_t set, uint64_t *before)
{
    syscall(SYS_rt_sigprocmask, how, &set, before, sizeof set);
}

static void handle(int number, void (*handler)(int))
{
    __sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_NODEFER}, NULL);
    mask_signals(SIG_UNBLOCK, 1UL << (number - 1), NULL);
}

static void on_signal(int number)
{
    if (after_fault && (number == SIGSEGV || number == SIGBUS))
        _longjmp(*after_fault, number);
    syscall(SYS_exit, number);
}

bool helper_process_try(void (*step)(void *), void *data)
{
    if (!is_in_helper)
        return false;
    jmp_buf here;
    volatile bool is_done = false;
    after_fault = &here;
    if (!_setjmp(here)) {
        step(data);
        is_done = true;
    }
    after_fault = NULL;
    return is_done;
}

/*
 * Handles every signal that would dump core, since old kernels then kill all processes that share
 * the memory, and the program is one of them.
 */
static int run_task(void *data)
{
    const struct task *task = data;
    static const int endings[] = {SIGALRM, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGSYS};
    for (size_t i = 0; i < LENGTH(endings); i++)
        handle(endings[i], on_signal);
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0L, 0L, 0L);
    syscall(SYS_close, STDIN_FILENO); /* our copy; the program may have used up all descriptors */
    is_in_helper = true;
    after_fault = NULL;
    alarm(task->seconds);
    task->job(task->data);
    return 0;
}

static bool succeeds(long process)
{
    int status = -1;
    while (process > 0 && syscall(SYS_wait4, process, &status, __WALL, NULL) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

bool helper_process_run(void (*job)(void *), void *data, struct scratch *scratch, unsigned seconds)
{
    char *stack = scratch_allocate(scratch, STACK_SIZE);
    if (!stack)
        return false;
    uint64_t mask = 0;
    mask_signals(SIG_SETMASK, UINT64_MAX, &mask);
    long process = __clone(run_task, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | CLONE_UNTRACED,
                           &(struct task){job, data, seconds});
    is_in_helper = false;
    if (process < 0) /* emulators refuse; the job then runs here, and only cannot stop threads */
        job(data);
    bool is_done = process < 0 || succeeds(process);
    mask_signals(SIG_SETMASK, mask, NULL);
    return is_done;
}

bool helper_process_run_in_copy(void (*job)(void *), void *data, unsigned seconds)
{
    long process = syscall(SYS_clone, CLONE_UNTRACED, 0L, 0L, 0L, 0L);
    if (process == 0)
        syscall(SYS_exit, run_task(&(struct task){job, data, seconds}));
    return succeeds(process);
}
