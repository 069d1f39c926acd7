/* Both are async-signal-safe once signals_set_action has been called. */
#include "shim/loader/real_signals.h"

#include "shim/loader/hook_table.h"
#include "shim/loader/lookup.h"

#include <dlfcn.h>
#include <pthread.h>

void signals_block_all(sigset_t *before)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, before);
}

int signals_set_action(int number, const struct sigaction *action, struct sigaction *old)
{
    static _Atomic(__typeof__(sigaction) *) real;
    if (!real)
        real = lookup_real(RTLD_NEXT, "sigaction");
    return (*real)(number, action, old);
}
