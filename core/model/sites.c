/* Accounts for memory by place and by site, in constant time a call. */
#include "core/model/sites.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/totals.h"
#include "core/model/trends.h"
#include "core/model/usage_history.h"

enum { GROWTH_STEPS = 4 };

static PER_PROCESS struct table sites, usages;

static struct usage *usage_obtain(struct place place, const char *pool)
{
    struct usage_key key = {.place = place, .pool = pool};
    return table_obtain(&usages, &key, sizeof key, sizeof(struct usage));
}

const struct usage *usage_of(struct place place, const char *pool)
{
    ASSERT_LOCKED();
    struct usage_key key = {.place = place, .pool = pool};
    return table_find(&usages, &key, sizeof key);
}

struct site *sites_obtain_in_pool(const struct call *call, enum allocation_kind kind,
                                  struct place place, const char *pool)
{
    ASSERT_LOCKED();
    struct site_key key = {.stack = call->stack,
                           .api = call->api,
                           .variable = call->variable,
                           .pool = pool,
                           .place = place,
                           .kind = kind};
    struct site *site = table_obtain(&sites, &key, sizeof key, sizeof *site);
    if (!site)
        return NULL;
    site->backend = call->backend;
    if (!site->pool && pool)
        site->pool = usage_obtain(place, pool);
    if (!site->usage && allocation_kind_has(kind, TRAIT_TAKES_MEMORY))
        site->usage = usage_obtain(place, NULL);
    return site;
}

struct site *sites_obtain(const struct call *call, enum allocation_kind kind, struct place place)
{
    return sites_obtain_in_pool(call, kind, place, NULL);
}

static void change_reserve(struct usage *pool, int64_t difference)
{
    pool->reserved += difference;
    if (pool->reserved > pool->peak_reserved)
        pool->peak_reserved = pool->reserved;
}

/* The same stack makes blocks for the same pool, so one mark serves for all that it ever makes. */
void site_supplies_pool(struct site *supplier, const struct site *site)
{
    ASSERT_LOCKED();
    if (supplier->supplies || !site->pool)
        return;
    supplier->supplies = site->pool;
    change_reserve(site->pool, (int64_t)supplier->bytes);
}

/* A site that has not changed since the last peak still holds what it held then. */
uint64_t site_bytes_at_peak(const struct site *site)
{
    ASSERT_LOCKED();
    return site->peaks_seen == site_account(site)->peaks ? site->bytes_at_peak : site->bytes;
}

static void change_account(struct site *site, struct usage *usage, int64_t difference)
{
    trend_advance(&site->trend, site->bytes, site->count);
    site->bytes_at_peak = site_bytes_at_peak(site);
    site->peaks_seen = usage->peaks;
    usage_history_advance(&usage->history, usage_history_now(), usage->live);
    usage_history_change(&usage->history, &site->share, site->bytes, usage->live + difference);
    usage->allocations += difference > 0;
    usage->frees += difference < 0;
    usage->live += difference;
    if (usage->live > usage->peak) {
        usage->peak = usage->live;
        usage->peaks++;
    }
}

static void change_bytes(struct site *site, int64_t difference)
{
    if (site_account(site))
        change_account(site, site_account(site), difference);
    if (site->supplies)
        change_reserve(site->supplies, difference);
    site->bytes += difference;
}

static void note_made(struct site *site)
{
    struct trend *trend = &site->trend;
    trend->last_made_at = trend_now();
    trend->bytes_reused = 0;
    if (site->made == 1)
        trend->first_made_at = trend->last_made_at;
    if (site->grew_last) {
        trend->rises += site->made == 1 || trend->rose_at != trend->last_made_at;
        trend->rose_at = trend->last_made_at;
        uint64_t frees = site_account(site) ? site_account(site)->frees : 0;
        trend->rises_after_frees += frees != trend->frees_at_rise;
        trend->frees_at_rise = frees;
    }
}

void site_gain(struct site *site, size_t bytes)
{
    ASSERT_LOCKED();
    change_bytes(site, (int64_t)bytes);
    site->made++;
    site->made_bytes += bytes;
    site->grew_last = ++site->count > site->most_count;
    note_made(site);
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

static bool holds_some_of(const struct site *site, struct place place)
{
    return site->bytes && site_account(site) && !site->supplies &&
           site->key.place.space == place.space && site->key.place.device == place.device;
}

/* All of them are kept, since only the command can tell which sites are one line. */
struct holders_of_place sites_holding(struct place place)
{
    ASSERT_LOCKED();
    enum { MOST_EVER = 1 << 20 };
    static PER_PROCESS size_t ever;
    size_t count = 0;
    TABLE_FOR_EACH(struct site, site, &sites) {
        count += holds_some_of(site, place);
    }
    struct holders_of_place holders = {0};
    if (count && ever + count <= MOST_EVER)
        holders.items = arena_allocate(count * sizeof *holders.items);
    TABLE_FOR_EACH(struct site, site, &sites) {
        if (holders.items && holds_some_of(site, place))
            holders.items[holders.count++] = (struct holder){site, site->bytes};
    }
    ever += holders.count;
    return holders;
}

void sites_advance_trends(void)
{
    ASSERT_LOCKED();
    TABLE_FOR_EACH(struct site, site, &sites) {
        if (site_account(site))
            trend_advance(&site->trend, site->bytes, site->count);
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
