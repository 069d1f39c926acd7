/* Rounds sizes and addresses to a multiple of some unit. */
#pragma once

#include <stdint.h>

static inline uintptr_t round_down(uintptr_t value, uintptr_t unit)
{
    return value - value % unit;
}

static inline uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return round_down(value + unit - 1, unit);
}
