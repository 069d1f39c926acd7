/* Counts copies. */
#include "core/traffic.h"

#include "core/engine.h"

static PER_PROCESS struct table sites;

void traffic_count(const struct call *call, struct place from, struct place to, size_t bytes)
{
    struct traffic_key key = {call->stack, call->api, from, to};
    struct traffic *traffic = table_obtain(&sites, &key, sizeof key, sizeof *traffic);
    engine.totals.copies++;
    if (traffic) {
        traffic->copies++;
        traffic->bytes += bytes;
    }
}

const struct table *traffic_table(void)
{
    return &sites;
}
