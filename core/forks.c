/* A readers' lock whose waits all end, since either side may hold a lock of the program's. */
#include "core/forks.h"

#include "core/engine.h"

enum { NAP_NANOSECONDS = 100000, MOST_NAPS = 10000 };

static atomic_int holders, forkers;
static PER_THREAD int own_holds, own_forks;

bool forks_try_to_hold_off(void)
{
    own_holds++;
    holders++;
    if (forkers == own_forks || own_holds > 1)
        return true;
    forks_allow(&(bool){true});
    return false;
}

bool forks_hold_off(void)
{
    for (int naps = 0; naps < MOST_NAPS; naps++) {
        if (forks_try_to_hold_off())
            return true;
        engine_nap(NAP_NANOSECONDS);
    }
    return false;
}

void forks_allow(const bool *is_held_off)
{
    holders -= *is_held_off;
    own_holds -= *is_held_off;
}

void forks_begin(void)
{
    own_forks++;
    forkers++;
    for (int naps = 0; holders > own_holds && naps < MOST_NAPS; naps++)
        engine_nap(NAP_NANOSECONDS);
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
