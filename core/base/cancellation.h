/* spacesan's own work must not become a point at which the program's thread is cancelled. */
#pragma once

#include <pthread.h>

static inline int cancellation_disable(void)
{
    int before = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

static inline void cancellation_restore(const int *before)
{
    pthread_setcancelstate(*before, NULL);
}

/* Until the end of the block. */
#define WITHOUT_CANCELLATION                                                   \
    __attribute__((cleanup(cancellation_restore), unused)) int cancel_state_ = \
        cancellation_disable()
