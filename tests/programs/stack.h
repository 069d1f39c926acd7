/* Controls what dead frames leave on the stack, where the search for leaks may come upon it. */
#pragma once

#include <stddef.h>
#include <string.h>

/* A stale copy of an address would hold its block, or the block that gets the address next. */
__attribute__((noinline, unused)) static void wipe_stack(void)
{
    char room[1 << 16];
    explicit_bzero(room, sizeof room);
}

/* The frames that come next will lie on stale copies of the address. */
__attribute__((noinline, unused)) static void litter_stack(void *address)
{
    void *volatile copies[512];
    for (size_t i = 0; i < sizeof copies / sizeof *copies; i++)
        copies[i] = address;
}
