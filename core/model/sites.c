/* Accounts for memory by place and by site, in constant time a call. */
#include "core/model/sites.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/totals.h"
#include "core/model/usage_history.h"

#include <string.h>

enum { GROWTH_STEPS = 4 };

static PER_PROCESS struct table sites, usages;

struct site *sites_obtain(const struct call *call, enum allocation_kind kind, struct place place)
{
    ASSERT_LOCKED();
    struct site_key key = {.stack = call->stack,
                           .api = call->api,
                           .variable = call->variable,
                           .place = place,
                           .kind = kind};
    struct site *site = table_obtain(&sites, &key, sizeof key, sizeof *site);
    if (site)
        site->backend = call->backend;
    if (site && !site->usage && allocation_kind_has(kind, TRAIT_TAKES_MEMORY))
        site->usage = table_obtain(&usages, &place, sizeof place, sizeof *site->usage);
    return site;
}

/* A site that has not changed since the last peak still holds what it held then. */
uint64_t site_bytes_at_peak(const struct site *site)
{
    ASSERT_LOCKED();
    return site->peaks_seen == site->usage->peaks ? site->bytes_at_peak : site->bytes;
}

static void change_bytes(struct site *site, int64_t difference)
{
    struct usage *usage = site->usage;
    if (usage) {
        site->bytes_at_peak = site_bytes_at_peak(site);
        site->peaks_seen = usage->peaks;
        usage_history_note(&usage->history, usage_history_now(), usage->live,
                           usage->live + difference);
        usage->live += difference;
        if (usage->live > usage->peak) {
            usage->peak = usage->live;
            usage->peaks++;
        }
    }
    site->bytes += difference;
}

void site_gain(struct site *site, size_t bytes)
{
    ASSERT_LOCKED();
    change_bytes(site, (int64_t)bytes);
    site->made++;
    site->made_bytes += bytes;
    site->grew_last = ++site->count > site->most_count;
    if (!site->grew_last)
        return;
    uint64_t work = totals.copies + totals.memsets + totals.launches;
    site->most_count = site->count;
    site->growth_steps += work != site->work_at_growth;
    site->work_at_growth = work;
}

void site_lose(struct site *site, size_t bytes)
{
    ASSERT_LOCKED();
    change_bytes(site, -(int64_t)bytes);
    site->count--;
}

bool site_keeps_growing(const struct site *site)
{
    ASSERT_LOCKED();
    return site->grew_last && site->growth_steps >= GROWTH_STEPS;
}

void sites_largest(struct place place, struct holder holders[MOST_HOLDERS])
{
    ASSERT_LOCKED();
    memset(holders, 0, MOST_HOLDERS * sizeof *holders);
    const struct usage *usage = table_find(&usages, &place, sizeof place);
    TABLE_FOR_EACH(struct site, site, &sites) {
        if (!usage || site->usage != usage)
            continue;
        struct holder next = {site, site->bytes};
        for (int i = 0; i < MOST_HOLDERS; i++) {
            if (next.bytes > holders[i].bytes) {
                struct holder displaced = holders[i];
                holders[i] = next;
                next = displaced;
            }
        }
    }
}

const struct table *sites_all(void)
{
    ASSERT_LOCKED();
    return &sites;
}

const struct table *sites_usages(void)
{
    ASSERT_LOCKED();
    return &usages;
}
