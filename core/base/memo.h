/* Remembers answers by a 64-bit hash of the question. Looking one up takes no lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t memo_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

const void *memo_find(uint64_t key);
bool memo_has_room(void);
/* Needs the lock. Once it is full, answers are not kept. */
void memo_add(uint64_t key, const void *answer);
