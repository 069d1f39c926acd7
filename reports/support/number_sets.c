/* No number is negative. Runs that come to touch are joined. */
#include "reports/support/number_sets.h"

#include "reports/support/values.h"

#include <stdlib.h>
#include <string.h>

/* The first run that ends no earlier than just before the number. */
static size_t find_run(const struct number_set *set, long long number)
{
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (set->items[middle].last < number - 1)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_run(struct storage *storage, struct number_set *set, struct number_run run)
{
    size_t at = find_run(set, run.first);
    while (at < set->count && set->items[at].first - 1 <= run.last) {
        struct number_run touched = set->items[at];
        run.first = touched.first < run.first ? touched.first : run.first;
        run.last = touched.last > run.last ? touched.last : run.last;
        REMOVE(*set, at);
    }
    APPEND(storage, *set, run);
    memmove(&set->items[at + 1], &set->items[at], (set->count - 1 - at) * sizeof run);
    set->items[at] = run;
}

void number_set_add(struct storage *storage, struct number_set *set, long long number)
{
    add_run(storage, set, (struct number_run){number, number});
}

void number_set_add_text(struct storage *storage, struct number_set *set, const char *text)
{
    for (char *end = NULL; text && *text >= '0' && *text <= '9'; text = end + (*end == ',')) {
        long long first = strtoll(text, &end, 10);
        long long last = *end == '-' ? strtoll(end + 1, &end, 10) : first;
        if (last >= first)
            add_run(storage, set, (struct number_run){first, last});
    }
}

const char *number_set_text(struct storage *storage, struct number_set set)
{
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    FOR_EACH(run, set) {
        fprintf(out, "%s%lld", run == set.items ? "" : ",", run->first);
        if (run->last > run->first)
            fprintf(out, "-%lld", run->last);
    }
    return storage_adopt(storage, text_stream_close(&stream));
}

long long number_set_count(struct number_set set)
{
    long long count = 0;
    FOR_EACH(run, set) {
        count = sum_of(count, sum_of(run->last - run->first, 1));
    }
    return count;
}

struct number_set number_set_complement(struct storage *storage, struct number_set set,
                                        long long end)
{
    struct number_set others = {0};
    for (size_t i = 0; i <= set.count; i++) {
        long long before = i ? set.items[i - 1].last : -1;
        long long after = i < set.count && set.items[i].first < end ? set.items[i].first : end;
        if (before < after - 1)
            APPEND(storage, others, (struct number_run){before + 1, after - 1});
    }
    return others;
}
