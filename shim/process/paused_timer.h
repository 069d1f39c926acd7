/* The program's alarm() must not expire because of the time that spacesan's report takes. */
#pragma once

#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static inline struct itimerval timer_pause(void)
{
    struct itimerval left = {0};
    syscall(SYS_setitimer, ITIMER_REAL, &(struct itimerval){0}, &left);
    return left;
}

static inline void timer_resume(const struct itimerval *left)
{
    if (timerisset(&left->it_value))
        syscall(SYS_setitimer, ITIMER_REAL, left, NULL);
}

/* Until the end of the block. Async-signal-safe. */
#define WITH_TIMER_PAUSED \
    __attribute__((cleanup(timer_resume), unused)) struct itimerval timer_ = timer_pause()
