/* Time, for measuring. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t nanoseconds_of(struct timespec time)
{
    return time.tv_sec * 1000000000UL + time.tv_nsec;
}

static inline uint64_t clock_read(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return nanoseconds_of(time);
}

static inline uint64_t clock_nanoseconds(void)
{
    return clock_read(CLOCK_MONOTONIC);
}
