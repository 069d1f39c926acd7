/* Rounds sizes and addresses to a multiple of some unit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline uintptr_t round_down(uintptr_t value, uintptr_t unit)
{
    return value - value % unit;
}

static inline uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return round_down(value + unit - 1, unit);
}

/* Costly checks of a loop run in its 1st, 2nd, 4th, 8th ... turn. */
static inline bool is_power_of_two(uint64_t count)
{
    return count && !(count & (count - 1));
}
