/* A hash table from uthash. */
#include "reports/support/index.h"

#include "reports/support/fail.h"

#define uthash_fatal(message) fail("%s", message)
#include <uthash.h>

struct index_entry {
    char *key;
    size_t number;
    UT_hash_handle hh;
};

size_t index_enter(struct index *index, char *key)
{
    struct index_entry *entry = NULL;
    HASH_FIND_STR(index->entries, key, entry);
    if (entry) {
        free(key);
        return entry->number;
    }
    entry = must(malloc(sizeof *entry));
    *entry = (struct index_entry){.key = key, .number = HASH_COUNT(index->entries)};
    HASH_ADD_KEYPTR(hh, index->entries, key, strlen(key), entry);
    return entry->number;
}

bool index_add(struct index *index, char *key)
{
    size_t count = HASH_COUNT(index->entries);
    return index_enter(index, key) == count;
}

void index_clear(struct index *index)
{
    struct index_entry *entry = index->entries;
    HASH_CLEAR(hh, index->entries);
    while (entry) {
        struct index_entry *next = entry->hh.next;
        free(entry->key);
        free(entry);
        entry = next;
    }
}
