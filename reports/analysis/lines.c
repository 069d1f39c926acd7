/* A site belongs to the line that reports/symbols/locations.h finds in its stack. */
#include "reports/analysis/lines.h"

#include "reports/support/index.h"
#include "reports/support/types.h"
#include "reports/symbols/locations.h"

static struct memory_line *line_of(struct storage *storage, struct memory_lines *lines,
                                   struct index *index, const struct holder *holder)
{
    struct text_stream key;
    fprintf(text_stream_open(&key), "%d;", holder->grew_pool);
    location_write_key(key.out, holder->site.stack);
    size_t at = index_enter(index, text_stream_close(&key));
    if (at >= lines->count)
        APPEND(storage, *lines, (struct memory_line){0});
    return &lines->items[at];
}

static int by_peak(const void *first, const void *second)
{
    const struct memory_line *a = first, *b = second;
    return descending(a->at_peak, b->at_peak);
}

struct memory_lines lines_of_memory(struct storage *storage, struct holders at_peak,
                                    struct holders at_end)
{
    struct memory_lines lines = {0};
    struct index index = {0};
    FOR_EACH(holder, at_peak) {
        struct memory_line *line = line_of(storage, &lines, &index, holder);
        line->at_peak = sum_of(line->at_peak, holder->bytes);
        APPEND(storage, line->parts, *holder);
    }
    FOR_EACH(holder, at_end) {
        struct memory_line *line = line_of(storage, &lines, &index, holder);
        line->at_end = sum_of(line->at_end, holder->bytes);
        APPEND(storage, line->parts_at_end, *holder);
    }
    index_clear(&index);
    SORT(lines, by_peak);
    return lines;
}

static int by_bytes(const void *first, const void *second)
{
    const struct traffic_line *a = first, *b = second;
    return traffic_by_bytes(&a->sum, &b->sum);
}

static struct traffic sum_of_one(struct storage *storage, struct traffic traffic)
{
    type_relocate(storage, &numbers_type, &traffic.sizes);
    traffic.from.device = traffic.to.device = NO_DEVICE;
    traffic.from_label = traffic.to_label = NULL;
    return traffic;
}

struct traffic_lines lines_of_traffic(struct storage *storage, struct traffic_sites sites)
{
    struct traffic_lines lines = {0};
    struct index index = {0};
    FOR_EACH(site, sites) {
        const struct traffic *traffic = &site->traffic;
        struct text_stream key;
        fprintf(text_stream_open(&key), "%d %d %d;", traffic->from.space, traffic->to.space,
                traffic->manner == TRAFFIC_ASYNC ? TRAFFIC_SYNC : traffic->manner);
        location_write_key(key.out, site->site.stack);
        size_t at = index_enter(&index, text_stream_close(&key));
        if (at >= lines.count)
            APPEND(storage, lines, (struct traffic_line){.sum = sum_of_one(storage, *traffic)});
        else
            traffic_add(storage, &lines.items[at].sum, traffic);
        APPEND(storage, lines.items[at].parts, *site);
    }
    index_clear(&index);
    SORT(lines, by_bytes);
    return lines;
}
