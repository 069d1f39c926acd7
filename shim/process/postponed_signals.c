/*
 * A postponed signal is sent again. But real-time signals must arrive in the order of their
 * sending, and it would then come behind those that are waiting. So its details are kept here, to
 * be handled before the next of its number, and a placeholder is queued to ensure that there is a
 * next.
 */
#include "shim/process/postponed_signals.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

static PER_THREAD siginfo_t kept; /* its number is 0 if there is none */

NOINLINE bool signal_send_again(const siginfo_t *info)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, info->si_signo);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    return syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), info->si_signo, info) == 0;
}

bool signal_is_placeholder(const siginfo_t *info)
{
    return info->si_code == SI_QUEUE && info->si_ptr == &kept;
}

NOINLINE static bool keep(const siginfo_t *info)
{
    siginfo_t placeholder = {.si_signo = info->si_signo, .si_code = SI_QUEUE};
    placeholder.si_ptr = &kept;
    kept = *info;
    if (signal_send_again(&placeholder))
        return true;
    kept.si_signo = 0;
    return false;
}

bool signal_postpone(const siginfo_t *info, ucontext_t *context)
{
    bool has_order = info->si_signo >= SIGRTMIN && !kept.si_signo && !signal_is_placeholder(info);
    if (!(has_order ? keep(info) : signal_send_again(info)))
        return false;
    sigaddset(&context->uc_sigmask, info->si_signo);
    core_lock_unblock_at_unlock(info->si_signo);
    return true;
}

bool signal_take_postponed(int number, siginfo_t *info)
{
    if (kept.si_signo != number)
        return false;
    *info = kept;
    kept.si_signo = 0;
    return true;
}
