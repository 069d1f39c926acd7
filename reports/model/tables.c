/* Identifies, adds and orders rows. */
#include "reports/model/tables.h"

#include <string.h>

const char *traffic_manner_name(enum traffic_manner manner)
{
    static const char *const names[] = {"sync", "async", "prefetch", "sent", "received", NULL};
    return names[manner];
}

static void write_traffic_key(FILE *out, const struct traffic *traffic)
{
    fprintf(out, "%d %d %d %d %d;%s;%s;", traffic->from.space, traffic->from.device,
            traffic->to.space, traffic->to.device, traffic->manner, or_empty(traffic->from_label),
            or_empty(traffic->to_label));
}

char *traffic_key(const struct traffic *traffic)
{
    struct text_stream key;
    write_traffic_key(text_stream_open(&key), traffic);
    return text_stream_close(&key);
}

char *traffic_site_key(const struct traffic_site *row)
{
    struct text_stream key;
    write_traffic_key(text_stream_open(&key), &row->traffic);
    fprintf(key.out, "%s;%s;", or_empty(row->site.call), or_empty(row->site.range));
    stack_write_key(key.out, row->site.stack);
    return text_stream_close(&key);
}

void traffic_add(struct storage *storage, struct traffic *sum, const struct traffic *part)
{
    sum->copies = sum_of(sum->copies, part->copies);
    sum->bytes = sum_of(sum->bytes, part->bytes);
    /* The time of only some of the copies would be taken for that of all. */
    sum->nanoseconds =
        sum->nanoseconds && part->nanoseconds ? sum_of(sum->nanoseconds, part->nanoseconds) : 0;
    for (size_t i = 0; i < part->sizes.count; i++) {
        if (i == sum->sizes.count)
            APPEND(storage, sum->sizes, 0);
        sum->sizes.items[i] = sum_of(sum->sizes.items[i], part->sizes.items[i]);
    }
}

int holders_by_bytes(const void *first, const void *second)
{
    const struct holder *a = first, *b = second;
    return descending(a->bytes, b->bytes);
}

int traffic_by_bytes(const void *first, const void *second)
{
    const struct traffic *a = first, *b = second;
    return descending(a->bytes, b->bytes);
}

int traffic_sites_by_bytes(const void *first, const void *second)
{
    const struct traffic_site *a = first, *b = second;
    return descending(a->traffic.bytes, b->traffic.bytes);
}

int usages_by_place(const void *first, const void *second)
{
    const struct usage *a = first, *b = second;
    int order = strcmp(space_name(a->place.space), space_name(b->place.space));
    return order ? order : ascending(a->place.device, b->place.device);
}
