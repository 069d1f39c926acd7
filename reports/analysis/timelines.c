/* Adds up the histories of each line's sites. The largest of them gives the line its stack. */
#include "reports/analysis/timelines.h"

#include "reports/support/index.h"
#include "reports/symbols/locations.h"

enum { MOST_LINES = 10, MOST_STEPS = 256 };

static char *key_of(const struct holder *holder)
{
    struct text_stream key;
    fprintf(text_stream_open(&key), "%s;%d;", or_empty(holder->pool), holder->grew_pool);
    location_write_key(key.out, holder->site.stack);
    return text_stream_close(&key);
}

static void add_site(struct timeline_line *line, const struct site_history *site)
{
    const long long *changes = site->changes.items;
    long long bytes = 0, most = 0;
    for (size_t step = 0, next = 0; step < line->held.count; step++) {
        for (; next + 1 < site->changes.count && changes[next] <= (long long)step; next += 2)
            bytes = changes[next + 1];
        line->held.items[step] = sum_of(line->held.items[step], bytes);
        most = larger_of(most, bytes);
    }
    bool has_one_label = same_text(line->holder.label, site->holder.label);
    if (most > line->holder.bytes) {
        line->holder = site->holder;
        line->holder.bytes = most;
    }
    if (!has_one_label)
        line->holder.label = NULL;
}

static int by_bytes(const void *first, const void *second)
{
    const struct timeline_line *a = first, *b = second;
    return holders_by_bytes(&a->holder, &b->holder);
}

struct timeline_lines timeline_lines_of(struct storage *storage, struct site_histories sites,
                                        size_t steps)
{
    struct timeline_lines lines = {0};
    struct index index = {0};
    steps = steps < MOST_STEPS ? steps : MOST_STEPS;
    FOR_EACH(site, sites) {
        size_t at = index_enter(&index, key_of(&site->holder));
        if (at >= lines.count) {
            struct numbers held = {.items = storage_allocate(storage, steps, sizeof(long long)),
                                   .count = steps};
            APPEND(storage, lines, (struct timeline_line){.holder = site->holder, .held = held});
        }
        add_site(&lines.items[at], site);
    }
    index_clear(&index);
    FOR_EACH(line, lines) {
        FOR_EACH(bytes, line->held) {
            line->holder.bytes = larger_of(line->holder.bytes, *bytes);
        }
    }
    SORT(lines, by_bytes);
    TRUNCATE(lines, MOST_LINES);
    return lines;
}
