/* The minimum, median and maximum of each figure, and who lies far out. */
#include "reports/analysis/spread.h"

#include "core/base/compiler.h"

static const struct {
    const char *name;
    size_t offset;
} figures[] = {
    {"peak of device", offsetof(struct job_member, device_peak)},
    {"peak of managed", offsetof(struct job_member, managed_peak)},
    {"peak of pinned", offsetof(struct job_member, pinned_peak)},
    {"copied", offsetof(struct job_member, copied)},
};

struct sample {
    long long value;
    const char *member;
};

static int by_value(const void *first, const void *second)
{
    const struct sample *a = first, *b = second;
    return ascending(a->value, b->value);
}

/* The member that is farthest from the median is an outlier if that is by over a tenth. */
static struct spread spread_of_samples(const char *name, struct sample *samples, size_t count)
{
    list_sort(samples, count, sizeof *samples, by_value);
    const struct sample *least = samples, *most = &samples[count - 1];
    struct spread spread = {.name = name,
                            .minimum = least->value,
                            .median = samples[(count - 1) / 2].value,
                            .maximum = most->value};
    long long above = spread.maximum - spread.median, below = spread.median - spread.minimum;
    if ((above >= below ? above : below) > spread.median / 10)
        spread.outlier = above >= below ? most->member : least->member;
    return spread;
}

struct spreads spread_of(struct storage *storage, struct job_members members)
{
    struct spreads spreads = {0};
    struct sample *samples = storage_allocate(storage, members.count, sizeof *samples);
    for (size_t i = 0; members.count && i < LENGTH(figures); i++) {
        FOR_EACH(member, members) {
            const long long *value = (const void *)((const char *)member + figures[i].offset);
            samples[member - members.items] =
                (struct sample){.value = *value, .member = member->name};
        }
        struct spread spread = spread_of_samples(figures[i].name, samples, members.count);
        if (spread.maximum)
            APPEND(storage, spreads, spread);
    }
    return spreads;
}
