/*
 * A readers-writer lock in which the fork is the writer. Every wait has a time limit, since either
 * side may hold a lock of the program's that the other needs.
 */
#include "core/base/forks.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"

#include <stdatomic.h>
#include <stddef.h>

enum { NAP_NANOSECONDS = 100000, MOST_NAPS = 10000 };

static atomic_int holders, forkers;
static PER_THREAD int own_holds, own_forks;

bool forks_try_to_hold_off(void)
{
    own_holds++;
    holders++;
    if (forkers == own_forks || own_holds > 1)
        return true;
    forks_allow();
    return false;
}

void forks_allow(void)
{
    holders--;
    own_holds--;
}

struct fork_hold forks_hold_off(void)
{
    struct fork_hold hold = {false};
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &hold.mask);
    for (int naps = 0; naps < MOST_NAPS && !(hold.is_held_off = forks_try_to_hold_off()); naps++)
        nap(NAP_NANOSECONDS);
    return hold;
}

void forks_end_hold(const struct fork_hold *hold)
{
    if (hold->is_held_off)
        forks_allow();
    pthread_sigmask(SIG_SETMASK, &hold->mask, NULL);
}

void forks_begin(void)
{
    own_forks++;
    forkers++;
    for (int naps = 0; holders > own_holds && naps < MOST_NAPS; naps++)
        nap(NAP_NANOSECONDS);
}

void forks_end_in_parent(void)
{
    forkers--;
    own_forks--;
}

void forks_end_in_child(void)
{
    holders = own_holds;
    forkers = --own_forks;
}
