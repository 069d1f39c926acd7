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
DECLARE_LIST(samples, struct sample);

static int by_value(const void *first, const void *second)
{
    const struct sample *a = first, *b = second;
    return -descending(a->value, b->value);
}

/* The member that is farthest from the median is an outlier if that is by over a tenth. */
static struct spread spread_of_samples(const char *name, struct samples samples)
{
    SORT(samples, by_value);
    const struct sample *least = samples.items, *most = &samples.items[samples.count - 1];
    struct spread spread = {.name = name,
                            .minimum = least->value,
                            .median = samples.items[(samples.count - 1) / 2].value,
                            .maximum = most->value};
    long long above = spread.maximum - spread.median, below = spread.median - spread.minimum;
    if ((above >= below ? above : below) > spread.median / 10)
        spread.outlier = above >= below ? most->member : least->member;
    return spread;
}

struct spreads spread_of(struct storage *storage, struct job_members members)
{
    struct spreads spreads = {0};
    struct samples samples = {0};
    for (size_t i = 0; members.count && i < LENGTH(figures); i++) {
        samples.count = 0;
        FOR_EACH(member, members) {
            const long long *value = (const void *)((const char *)member + figures[i].offset);
            APPEND(storage, samples, (struct sample){.value = *value, .member = member->name});
        }
        struct spread spread = spread_of_samples(figures[i].name, samples);
        if (spread.maximum)
            APPEND(storage, spreads, spread);
    }
    return spreads;
}
