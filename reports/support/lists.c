/* A list that grows leaves its old items in the storage. Doubling keeps that waste below half. */
#include "reports/support/lists.h"

#include "reports/support/fail.h"

#include <stdlib.h>
#include <string.h>

void *list_with_room(struct storage *storage, void *items, size_t count, size_t *capacity,
                     size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 1;
    void *larger = storage_allocate(storage, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void list_remove(void *items, size_t *count, size_t index, size_t size)
{
    char *item = (char *)items + index * size;
    memmove(item, item + size, (--*count - index) * size);
}

/* qsort is not stable, so it sorts pointers into a copy, and their addresses decide a tie. */
static int compare_stably(const void *first, const void *second, void *compare)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    int order = (*(comparison **)compare)(a, b);
    return order ? order : (a > b) - (a < b);
}

void list_sort(void *items, size_t count, size_t size, comparison *compare)
{
    if (count < 2)
        return;
    char *copy = memcpy(must(calloc(count, size)), items, count * size);
    const char **sorted = must(calloc(count, sizeof *sorted));
    for (size_t i = 0; i < count; i++)
        sorted[i] = copy + i * size;
    qsort_r(sorted, count, sizeof *sorted, compare_stably, &compare);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * size, sorted[i], size);
    free(sorted);
    free(copy);
}
