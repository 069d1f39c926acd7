/*
 * A back end that cannot learn where device memory lies makes up an address for it. Such an address
 * has its top bit set, which no real one in a user's process has.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SYNTHETIC_ADDRESS_BIT ((uintptr_t)1 << 63)

static inline bool address_is_synthetic(uintptr_t address)
{
    return address & SYNTHETIC_ADDRESS_BIT;
}
