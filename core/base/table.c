/* The one place where uthash's macros expand. */
#include "core/base/table.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"

#include <string.h>

void *table_find(const struct table *table, const void *key, size_t key_size)
{
    struct entry *found = NULL;
    HASH_FIND(hh, table->first, key, key_size, found);
    return found;
}

NOINLINE bool table_attach(struct table *table, void *row, size_t key_size)
{
    struct entry *entry = row;
    HASH_ADD_KEYPTR(hh, table->first, (void *)(entry + 1), key_size, entry);
    return entry->hh.tbl;
}

void *table_obtain(struct table *table, const void *key, size_t key_size, size_t row_size)
{
    struct entry *row = table_find(table, key, key_size);
    if (row)
        return row;
    row = arena_allocate(row_size);
    if (!row)
        return NULL;
    memcpy(row + 1, key, key_size);
    return table_attach(table, row, key_size) ? row : NULL;
}

void table_detach(struct table *table, void *row)
{
    HASH_DELETE(hh, table->first, (struct entry *)row);
}

void table_remove(struct table *table, void *row, size_t row_size)
{
    table_detach(table, row);
    arena_free(row, row_size);
}

size_t table_count(const struct table *table)
{
    return HASH_COUNT(table->first);
}
