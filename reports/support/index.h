/*
 * Numbers keys in the order in which they first come. It stands beside a list that has one item for
 * each key: a key is new if its number is that list's count.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A zeroed index is empty. */
struct index {
    struct index_entry *entries;
};

/* Takes the key over. */
size_t index_enter(struct index *index, char *key);
/* As index_enter, for an index that is only a set. Returns whether the key was new. */
bool index_add(struct index *index, char *key);
void index_clear(struct index *index);
