/* Interposes sigaction and signal, and chains to what the program asked for. */
#include "shim/signals.h"

#include "core/arch.h"
#include "core/engine.h"
#include "core/faults.h"
#include "core/host_access.h"
#include "core/stacks.h"
#include "shim/guard.h"
#include "shim/hook.h"
#include "shim/lookup.h"
#include "shim/process.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTERM, SIGINT};

static struct sigaction program_actions[NSIG];
static atomic_bool installed;
static PER_PROCESS atomic_bool busy;

int signals_set_action(int number, const struct sigaction *action, struct sigaction *old)
{
    static _Atomic(__typeof__(sigaction) *) real;
    if (!real)
        real = lookup_real(RTLD_NEXT, "sigaction");
    return (*real)(number, action, old);
}

void signals_block_all(sigset_t *before)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, before);
}

static void lock_actions(sigset_t *before)
{
    signals_block_all(before);
    while (atomic_exchange(&busy, true))
        sched_yield();
}

static void unlock_actions(const sigset_t *before)
{
    busy = false;
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

static bool is_request(int number)
{
    return number == SIGTERM || number == SIGINT;
}

static bool is_watched(int number)
{
    for (size_t i = 0; installed && i < LENGTH(fatal_signals); i++)
        if (fatal_signals[i] == number)
            return process_is_ours();
    return false;
}

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void report_and_die(int number, siginfo_t *info)
{
    process_finish((struct ending){.signal = number}, true);
    /* Sent again as it came, it arrives when we return, and a core dump shows the true cause. */
    signals_set_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), number, info) != 0)
        raise(number);
}

/* When a handler returns, abort() resets the signal behind our back and raises it again. */
static bool is_raised_by_abort(void)
{
    const struct stack *stack = stack_of(&(struct call){0});
    for (size_t i = 0; stack && i < stack_depth(stack); i++) {
        Dl_info info;
        if (dladdr((void *)(stack->frames[i] - 1), &info) && info.dli_sname &&
            strcmp(info.dli_sname, "abort") == 0)
            return true;
    }
    return false;
}

/* Says whether the fault was of spacesan's own making, and is mended. */
static bool explain(int number, const siginfo_t *info, const ucontext_t *context)
{
    if (!engine.used || !process_is_ours() || engine_held_here())
        return false;
    if (number == SIGABRT)
        faults_explain_abort();
    if ((number != SIGSEGV && number != SIGBUS) || info->si_code <= 0)
        return false;
    bool is_mended = host_access_faulted(
        (struct host_fault){(uintptr_t)info->si_addr, arch_instruction(context),
                            arch_fault_is_write(context), guard_is_within_call()});
    if (is_mended)
        process_halt_if_due();
    return is_mended;
}

static void handle(int number, siginfo_t *info, void *context)
{
    int program_errno = errno;
    if (explain(number, info, context)) {
        errno = program_errno;
        return;
    }
    sigset_t before;
    lock_actions(&before);
    struct sigaction action = program_actions[number];
    unlock_actions(&before);

    if (!is_function(&action)) {
        if (is_request(number) && engine_held_here())
            engine_defer_signal(number);
        else
            report_and_die(number, info);
        errno = program_errno;
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
    if (number == SIGABRT && !engine_held_here() && is_raised_by_abort())
        process_finish((struct ending){.signal = number}, true);
}

/* Records what the program wants, and gives the kernel either that or our handler. */
static int apply(int number, const struct sigaction *wanted)
{
    struct sigaction actual = *wanted;
    /* The kernel spares process 1 a request that is at its default; a handler would not. */
    if (wanted->sa_handler == SIG_DFL && !(is_request(number) && getpid() == 1)) {
        actual = (struct sigaction){.sa_sigaction = handle,
                                    .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    } else if (is_function(wanted) && !is_request(number)) {
        actual.sa_sigaction = handle;
        actual.sa_flags = (int)((actual.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
    }
    if (wanted->sa_sigaction != handle) /* ours comes back from a function that we do not hook */
        program_actions[number] = *wanted;
    return signals_set_action(number, &actual, NULL);
}

static void read_program_action(int number, struct sigaction *action)
{
    signals_set_action(number, NULL, action);
    if (action->sa_sigaction == handle)
        *action = program_actions[number];
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!is_watched(number))
        return signals_set_action(number, action, old);
    struct sigaction previous, wanted = action ? *action : (struct sigaction){0};
    sigset_t before;
    lock_actions(&before);
    read_program_action(number, &previous);
    int result = action ? apply(number, &wanted) : 0;
    unlock_actions(&before);
    if (old)
        *old = previous;
    return result;
}

static sighandler_t set_handler(int number, sighandler_t handler, unsigned flags)
{
    struct sigaction old, action = {.sa_handler = handler, .sa_flags = (int)flags};
    if (!(flags & SA_NODEFER))
        sigaddset(&action.sa_mask, number);
    return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

static _Atomic(__typeof__(signal) *) real_signal, real_sysv_signal;

void signals_set_up(void)
{
    /* Handlers may call these, and must not find the look-up still to do. */
    real_signal = lookup_real(RTLD_NEXT, "signal");
    real_sysv_signal = lookup_real(RTLD_NEXT, "__sysv_signal");
    signals_set_action(SIGSEGV, NULL, NULL);
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    if (!real_signal)
        signals_set_up();
    return is_watched(number) && handler != SIG_ERR ? set_handler(number, handler, SA_RESTART)
                                                    : (*real_signal)(number, handler);
}

/* What signal() means in a program that was compiled as strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    if (!real_sysv_signal)
        signals_set_up();
    return is_watched(number) && handler != SIG_ERR
               ? set_handler(number, handler, SA_RESETHAND | SA_NODEFER)
               : (*real_sysv_signal)(number, handler);
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return __sysv_signal(number, handler);
}

void signals_install(void)
{
    sigset_t before;
    lock_actions(&before);
    installed = true;
    for (size_t i = 0; i < LENGTH(fatal_signals); i++) {
        struct sigaction action;
        read_program_action(fatal_signals[i], &action);
        apply(fatal_signals[i], &action);
    }
    unlock_actions(&before);
}

/* The kernel blocks a signal while its handler runs. */
bool signals_handling_fatal(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    for (size_t i = 0; i < LENGTH(fatal_signals); i++) {
        struct sigaction action;
        read_program_action(fatal_signals[i], &action);
        if (is_function(&action) && sigismember(&blocked, fatal_signals[i]))
            return true;
    }
    return false;
}
