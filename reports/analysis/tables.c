/* Sums sites by owner, by pair of spaces and by label. */
#include "reports/analysis/tables.h"

#include "reports/analysis/timelines.h"
#include "reports/model/report_types.h"
#include "reports/support/fail.h"

enum { MOST_OF_FINDING = 10, MOST_SITES = 200, MOST_RAW_SITES = 400, MOST_LABELS = 200 };

/* The holder's own bytes are those at the peak. */
struct memory_site {
    struct holder holder;
    long long at_exit;
};
DECLARE_LIST(memory_sites, struct memory_site);

static struct holder resolve_holder(struct resolver resolver, const struct raw_holder *raw)
{
    struct resolved origin = resolver_stack(resolver, &raw->stack, NULL);
    const char *owner = origin.library ? origin.library : origin.memory_owner;
    return (struct holder){.label = raw->label,
                           .owner = owner ? owner : THE_PROGRAM,
                           .pool = raw->pool,
                           .grew_pool = origin.memory_owner && !origin.library && !raw->pool,
                           .site = origin.site};
}

/* A model's line makes tensors through hundreds of stacks, so most tables join them by line. */
enum pool_sites { BY_LINE, BY_STACK };

static char *holder_key(const struct holder *holder, enum pool_sites pool_sites)
{
    struct text_stream key;
    fprintf(text_stream_open(&key), "%s;%s;%s;", holder->owner, holder->site.call,
            or_empty(holder->label));
    struct stack stack = holder->site.stack;
    if (pool_sites == BY_STACK)
        fprintf(key.out, "%s;", or_empty(stack_top(stack)->via));
    else if (holder->pool)
        TRUNCATE(stack, 1);
    stack_write_key(key.out, stack);
    return text_stream_close(&key);
}

static int sites_by_bytes(const void *first, const void *second)
{
    const struct memory_site *a = first, *b = second;
    return descending(a->holder.bytes, b->holder.bytes);
}

static int raw_holders_by_bytes(const void *first, const void *second)
{
    const struct raw_holder *a = first, *b = second;
    return descending(a->bytes, b->bytes);
}

/* Of the raw sites that are joined, the largest gives the stack. */
static struct memory_sites resolve_sites(struct resolver resolver, struct raw_holders raws,
                                         enum pool_sites pool_sites)
{
    SORT(raws, raw_holders_by_bytes);
    struct memory_sites sites = {0};
    struct index index = {0};
    FOR_EACH(raw, raws) {
        if (!raw->bytes && !raw->at_exit) /* it has only a history */
            continue;
        struct holder holder = resolve_holder(resolver, raw);
        size_t at = index_enter(&index, holder_key(&holder, pool_sites));
        if (at >= sites.count)
            APPEND(resolver.report->storage, sites, (struct memory_site){holder});
        sites.items[at].holder.bytes = sum_of(sites.items[at].holder.bytes, raw->bytes);
        sites.items[at].at_exit = sum_of(sites.items[at].at_exit, raw->at_exit);
    }
    index_clear(&index);
    SORT(sites, sites_by_bytes);
    return sites;
}

struct holders tables_of_holders(struct resolver resolver, struct raw_holders raws)
{
    struct memory_sites sites = resolve_sites(resolver, raws, BY_LINE);
    struct holders holders = {0};
    FOR_EACH(site, sites) {
        APPEND(resolver.report->storage, holders, site->holder);
    }
    TRUNCATE(holders, MOST_OF_FINDING);
    return holders;
}

static int shares_by_bytes(const void *first, const void *second)
{
    const struct owner_share *a = first, *b = second;
    return descending(a->bytes, b->bytes);
}

static struct owner_shares sum_by_owner(struct storage *storage, struct memory_sites sites)
{
    struct owner_shares shares = {.is_present = true};
    struct index index = {0};
    FOR_EACH(site, sites) {
        size_t at = index_enter(&index, format("%s", site->holder.owner));
        if (at >= shares.count)
            APPEND(storage, shares, (struct owner_share){site->holder.owner});
        shares.items[at].bytes = sum_of(shares.items[at].bytes, site->holder.bytes);
        shares.items[at].at_exit = sum_of(shares.items[at].at_exit, site->at_exit);
    }
    index_clear(&index);
    SORT(shares, shares_by_bytes);
    return shares;
}

static struct holders largest_holders(struct storage *storage, struct memory_sites sites,
                                      bool at_exit)
{
    struct holders holders = {.is_present = true};
    FOR_EACH(site, sites) {
        struct holder holder = site->holder;
        holder.bytes = at_exit ? site->at_exit : holder.bytes;
        if (holder.bytes)
            APPEND(storage, holders, holder);
    }
    SORT(holders, holders_by_bytes);
    TRUNCATE(holders, MOST_SITES);
    return holders;
}

/* The sites inside pools replace those that supply the pools, which are not to blame. */
static struct raw_holders innermost_sites(struct storage *storage, const struct raw_usage *usage)
{
    struct raw_holders sites = {0};
    FOR_EACH(site, usage->sites) {
        if (!site->supplies_pool)
            APPEND(storage, sites, *site);
    }
    FOR_EACH(pool, usage->pools) {
        FOR_EACH(site, pool->sites) {
            if (!site->supplies_pool)
                APPEND(storage, sites, *site);
        }
    }
    return sites;
}

static void add_lines(struct resolver resolver, struct timeline *timeline, struct raw_holders raws)
{
    struct site_histories sites = {0};
    FOR_EACH(raw, raws) {
        if (raw->history.count)
            APPEND(resolver.report->storage, sites,
                   (struct site_history){.holder = resolve_holder(resolver, raw),
                                         .changes = raw->history});
    }
    timeline->lines = timeline_lines_of(resolver.report->storage, sites, timeline->bytes.count);
}

void tables_add_memory(struct resolver resolver, struct raw_usages raws)
{
    struct report *report = resolver.report;
    FOR_EACH(raw, raws) {
        struct memory_sites sites = resolve_sites(resolver, raw->sites, BY_LINE);
        struct usage usage = raw->usage;
        usage.owners = sum_by_owner(report->storage, sites);
        FOR_EACH(pool, raw->pools) {
            APPEND(report->storage, usage.pools, pool->usage);
        }
        struct raw_holders innermost = innermost_sites(report->storage, raw);
        if (raw->pools.count) {
            usage.peak_stacks = largest_holders(
                report->storage, resolve_sites(resolver, innermost, BY_STACK), false);
            sites = resolve_sites(resolver, innermost, BY_LINE);
        }
        usage.peak_holders = largest_holders(report->storage, sites, false);
        usage.live_sites = largest_holders(report->storage, sites, true);
        if (usage.timeline)
            add_lines(resolver, usage.timeline, innermost);
        APPEND(report->storage, report->memory, usage);
    }
    SORT(report->memory, usages_by_place);
}

void tables_join_traffic(struct storage *storage, struct traffic_rows *rows, struct index *index,
                         struct traffic row)
{
    size_t at = index_enter(index, traffic_key(&row));
    if (at < rows->count) {
        traffic_add(storage, &rows->items[at], &row);
        return;
    }
    type_relocate(storage, &traffic_type, &row);
    APPEND(storage, *rows, row);
}

void tables_join_traffic_site(struct storage *storage, struct traffic_sites *rows,
                              struct index *index, struct traffic_site row)
{
    size_t at = index_enter(index, traffic_site_key(&row));
    if (at < rows->count) {
        traffic_add(storage, &rows->items[at].traffic, &row.traffic);
        return;
    }
    type_relocate(storage, &traffic_site_type, &row);
    APPEND(storage, *rows, row);
}

static bool belongs_in(enum traffic_table table, const struct traffic *traffic)
{
    if (traffic_is_message(traffic) || table == TRAFFIC_OF_MESSAGES)
        return traffic_is_message(traffic) && table == TRAFFIC_OF_MESSAGES;
    if (traffic->manner == TRAFFIC_PREFETCH)
        return table == TRAFFIC_OF_PREFETCHES;
    if (table == TRAFFIC_BY_LABEL)
        return traffic->from_label || traffic->to_label;
    return table != TRAFFIC_OF_PREFETCHES;
}

/* Blanks what the table does not tell apart. */
static struct traffic as_row_of(enum traffic_table table, struct traffic traffic)
{
    if (table != TRAFFIC_BY_LABEL)
        traffic.from_label = traffic.to_label = NULL;
    if (table == TRAFFIC_OF_MESSAGES)
        return traffic;
    traffic.manner = TRAFFIC_ANY_MANNER;
    if (table != TRAFFIC_BY_DEVICE)
        traffic.from.device = NO_DEVICE;
    if (table != TRAFFIC_BY_DEVICE && table != TRAFFIC_OF_PREFETCHES)
        traffic.to.device = NO_DEVICE;
    return traffic;
}

static struct traffic_rows sum_traffic(struct storage *storage, enum traffic_table table,
                                       struct raw_traffic_sites raws)
{
    struct traffic_rows rows = {.is_present = true};
    struct index index = {0};
    FOR_EACH(raw, raws) {
        if (belongs_in(table, &raw->traffic))
            tables_join_traffic(storage, &rows, &index, as_row_of(table, raw->traffic));
    }
    index_clear(&index);
    SORT(rows, traffic_by_bytes);
    return rows;
}

static int raws_by_bytes(const void *first, const void *second)
{
    const struct raw_traffic *a = first, *b = second;
    return traffic_by_bytes(&a->traffic, &b->traffic);
}

/* Looking up a stack is slow, so only the largest raw sites are resolved. */
static struct traffic_sites largest_traffic_sites(struct resolver resolver,
                                                  struct raw_traffic_sites raws)
{
    struct traffic_sites sites = {.is_present = true};
    struct index index = {0};
    SORT(raws, raws_by_bytes);
    TRUNCATE(raws, MOST_RAW_SITES);
    FOR_EACH(raw, raws) {
        struct traffic_site row = {raw->traffic, resolver_stack(resolver, &raw->stack, NULL).site};
        tables_join_traffic_site(resolver.report->storage, &sites, &index, row);
    }
    index_clear(&index);
    SORT(sites, traffic_sites_by_bytes);
    TRUNCATE(sites, MOST_TRAFFIC_SITES);
    return sites;
}

void tables_add_traffic(struct resolver resolver, struct raw_traffic_sites raws)
{
    struct report *report = resolver.report;
    for (enum traffic_table table = 0; table < TRAFFIC_TABLES; table++)
        report->traffic[table] = sum_traffic(report->storage, table, raws);
    TRUNCATE(report->traffic[TRAFFIC_BY_LABEL], MOST_LABELS);
    report->traffic_sites = largest_traffic_sites(resolver, raws);
}
