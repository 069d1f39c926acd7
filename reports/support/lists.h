/* Growing arrays of any type, whose items live in a storage. A zeroed list is empty. */
#pragma once

#include "reports/support/storage.h"

#include <stdbool.h>
#include <stddef.h>

/* Declares `struct name`. `is_present` tells a list that JSON has as [] from one that it lacks. */
#define DECLARE_LIST(name, type) \
    struct name {                \
        type *items;             \
        size_t count, capacity;  \
        bool is_present;         \
    }

/* `each` points to one item after another. The list must not grow meanwhile. */
#define FOR_EACH(each, list)                             \
    for (__typeof__(*(list).items) *each = (list).items; \
         each && each < (list).items + (list).count; each++)

/* Adds the value at the end. Pointers to the items before it may no longer be the list's. */
#define APPEND(storage, list, ...)                                                           \
    do {                                                                                     \
        (list).items = list_with_room(storage, (list).items, (list).count, &(list).capacity, \
                                      sizeof *(list).items);                                 \
        (list).items[(list).count] = __VA_ARGS__;                                            \
        (list).count++;                                                                      \
    } while (0)

/* Gives an empty list room for this many items, since growing leaves copies in the storage. */
#define RESERVE(storage, list, most) \
    ((list).capacity = (most),       \
     (list).items = storage_allocate(storage, (list).capacity, sizeof *(list).items))
#define REMOVE(list, index) list_remove((list).items, &(list).count, index, sizeof *(list).items)
/* Removes the items for which the condition, in which `each` points to the item, is false. */
#define KEEP_IF(each, list, condition)        \
    do {                                      \
        size_t kept = 0;                      \
        FOR_EACH(each, list) {                \
            if (condition)                    \
                (list).items[kept++] = *each; \
        }                                     \
        (list).count = kept;                  \
    } while (0)
#define TRUNCATE(list, most) ((list).count = (list).count < (most) ? (list).count : (most))
/* Items that compare as equal keep their order. */
#define SORT(list, compare) list_sort((list).items, (list).count, sizeof *(list).items, compare)

typedef int comparison(const void *first, const void *second);

void *list_with_room(struct storage *storage, void *items, size_t count, size_t *capacity,
                     size_t size);
void list_remove(void *items, size_t *count, size_t index, size_t size);
void list_sort(void *items, size_t count, size_t size, comparison *compare);
