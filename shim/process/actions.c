/* Interposes sigaction and the forms of signal(), so the program sees only its own handlers. */
#include "shim/process/actions.h"

#include "core/base/compiler.h"
#include "core/host/deliveries.h"
#include "shim/loader/lookup.h"
#include "shim/loader/real_signals.h"
#include "shim/process/identity.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* A handler reads these without the lock, which a thread that a fork left behind may hold. */
static struct {
    _Atomic sighandler_t handler;
    atomic_int flags;
    sigset_t mask;
} programs[NSIG];
static _Atomic(signal_handler *) ours;
static atomic_bool may_borrow = true;
static PER_PROCESS atomic_bool is_locked;

static void lock(sigset_t *before)
{
    signals_block_all(before);
    while (atomic_exchange(&is_locked, true))
        sched_yield();
}

static void unlock(const sigset_t *before)
{
    is_locked = false;
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

bool signal_is_fatal_by_default(int number)
{
    static const int others[] = {SIGCHLD, SIGCONT, SIGURG,  SIGWINCH,
                                 SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};
    for (size_t i = 0; i < LENGTH(others); i++)
        if (others[i] == number)
            return false;
    /* The kernel spares process 1 a request that is at its default; a handler would not. */
    return signal_is_crash(number) || getpid() != 1;
}

static bool is_function(sighandler_t handler)
{
    return handler != SIG_DFL && handler != SIG_IGN;
}

static bool is_ours(sighandler_t handler)
{
    return ours && (void *)handler == (void *)ours;
}

static bool is_watched(int number)
{
    return ours && number > 0 && number < NSIG && process_is_ours();
}

/*
 * Replaces our action by the one that the program has set. SA_RESTART stays the kernel's, because
 * siginterrupt changes it without our knowledge.
 */
static void translate(int number, struct sigaction *action)
{
    if (!is_ours(action->sa_handler))
        return;
    action->sa_handler = programs[number].handler;
    action->sa_mask = programs[number].mask;
    int unseen = is_function(action->sa_handler) ? SA_RESTART : 0;
    action->sa_flags = (programs[number].flags & ~unseen) | (action->sa_flags & unseen);
}

/* Records what the program wants, and gives the kernel either that or our handler. */
static int apply(int number, struct sigaction wanted)
{
    translate(number, &wanted); /* ours comes back from a function that we do not hook */
    struct sigaction actual = wanted;
    if (is_function(wanted.sa_handler)) {
        actual.sa_sigaction = ours;
        actual.sa_flags = (int)((actual.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
        actual.sa_flags |= number == SIGSEGV && may_borrow ? SA_ONSTACK : 0;
    } else if (wanted.sa_handler == SIG_DFL && signal_is_fatal_by_default(number)) {
        actual = (struct sigaction){.sa_sigaction = ours,
                                    .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
        sigfillset(&actual.sa_mask);
    }
    programs[number].flags = wanted.sa_flags;
    programs[number].mask = wanted.sa_mask;
    programs[number].handler = wanted.sa_handler;
    return signals_set_action(number, &actual, NULL);
}

/* Setting an action that ignores a signal would discard one that is pending. */
static void adopt(int number)
{
    struct sigaction action = {0};
    sigset_t before;
    lock(&before);
    if (signals_set_action(number, NULL, &action) == 0 &&
        (is_function(action.sa_handler) ||
         (action.sa_handler == SIG_DFL && signal_is_fatal_by_default(number))))
        apply(number, action);
    else
        programs[number].handler = action.sa_handler;
    unlock(&before);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    bool is_applied = action && is_watched(number);
    struct sigaction previous, wanted = action ? *action : (struct sigaction){0};
    sigset_t before;
    if (is_applied)
        lock(&before);
    int result = signals_set_action(number, is_applied ? NULL : action, &previous);
    if (result == 0)
        translate(number, &previous);
    if (result == 0 && is_applied)
        result = apply(number, wanted);
    if (is_applied)
        unlock(&before);
    if (result == 0 && old)
        *old = previous;
    return result;
}

/* libc chooses the flags, which depend on the function and on earlier calls of siginterrupt. */
static sighandler_t set_handler(__typeof__(signal) *real, int number, sighandler_t handler)
{
    sighandler_t old = real(number, handler);
    if (is_ours(old))
        old = programs[number].handler;
    if (old != SIG_ERR && is_watched(number))
        adopt(number);
    return old;
}

#define HANDLER_SETTERS(X) \
    X(signal) X(bsd_signal) X(ssignal) X(sysv_signal) X(__sysv_signal) X(sigset)

#define DEFINE_SETTER(name)                                                               \
    static _Atomic(__typeof__(signal) *) real_##name;                                     \
    EXPORT sighandler_t exported_##name(int number, sighandler_t handler) __asm__(#name); \
    EXPORT sighandler_t exported_##name(int number, sighandler_t handler)                 \
    {                                                                                     \
        if (!real_##name)                                                                 \
            actions_set_up();                                                             \
        return set_handler(real_##name, number, handler);                                 \
    }
HANDLER_SETTERS(DEFINE_SETTER)

/* Handlers may call these functions, and must not find the look-up still to do. */
void actions_set_up(void)
{
#define LOOK_UP_SETTER(name) real_##name = lookup_real(RTLD_NEXT, #name);
    HANDLER_SETTERS(LOOK_UP_SETTER)
    signals_set_action(SIGSEGV, NULL, NULL);
}

void actions_take_over(signal_handler *handler)
{
    ours = handler;
    for (int number = 1; number < NSIG; number++)
        adopt(number);
}

sighandler_t actions_handler_of(int number)
{
    return programs[number].handler;
}

NOINLINE static void reset(int number)
{
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

sighandler_t actions_deliver(int number)
{
    sighandler_t handler = programs[number].handler;
    if (is_function(handler) && programs[number].flags & SA_RESETHAND)
        reset(number);
    return handler;
}

bool actions_borrow_signal_stack(int number)
{
    return number == SIGSEGV && is_function(programs[number].handler) &&
           !(programs[number].flags & SA_ONSTACK) && process_is_ours();
}

void actions_stop_borrowing(void)
{
    may_borrow = false;
    adopt(SIGSEGV);
}
