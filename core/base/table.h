/* Hash tables in the arena, over uthash. All of it needs the lock. */
#pragma once

#include "core/base/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Most keys are pointers, so this hashes a word at a time. uthash's own takes a byte at a time. */
static inline unsigned table_hash(const void *key, size_t length)
{
    uint64_t hash = length, word = 0;
    const char *bytes = key;
    for (; length >= sizeof word; length -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash << 5 | hash >> 59) + word * 0x9e3779b97f4a7c15U;
    }
    while (length--)
        hash = hash * 31 + (unsigned char)*bytes++;
    return ((hash ^ hash >> 29) * 0xbf58476d1ce4e5b9U) >> 32;
}

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = table_hash(key, length))
#define uthash_malloc(size) arena_allocate(size)
#define uthash_free(memory, size) arena_free(memory, size)
#include <uthash.h>

/* A row begins with an entry, and its key comes right after. A key has no padding. */
struct entry {
    UT_hash_handle hh;
};

struct table {
    struct entry *first;
};

void *table_find(const struct table *table, const void *key, size_t key_size);
/* The row with this key; a new one is zero but for the key. NULL when memory ran out. */
void *table_obtain(struct table *table, const void *key, size_t key_size, size_t row_size);
/* Put a row in and take it out, and leave its memory to the caller. */
bool table_attach(struct table *table, void *row, size_t key_size);
void table_detach(struct table *table, void *row);
void table_remove(struct table *table, void *row, size_t row_size);
size_t table_count(const struct table *table);

static inline void *table_next(const void *row)
{
    return row ? ((const struct entry *)row)->hh.next : NULL;
}

/* Visits rows in the order they were added. The body may remove the row it is given. */
#define TABLE_FOR_EACH(type, row, table)                                    \
    for (type *row = (type *)(table)->first, *after = table_next(row); row; \
         row = after, after = table_next(row))
