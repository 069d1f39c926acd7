/*
 * Growth belongs to a line of the program, which may have hundreds of stacks, and only the command
 * has lines. So this file does not decide. It passes on the trend of each site that might take part
 * in growth, with what else the command cannot know: whether kernels still use the site's blocks,
 * and how long the loop went on in which they were made.
 */
#include "core/checks/waste/growth.h"

#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/findings/findings.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/record_format.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/sites.h"
#include "core/model/suballocations.h"
#include "core/model/trends.h"

/* A site that has allocated this often is taken to be in a loop. */
enum { FEWEST_IN_LOOP = GROWTH_FEWEST_STEPS };

static bool is_candidate(const struct site *site)
{
    const struct trend *trend = &site->trend;
    /* A site that goes on allocating, but holds no more than before, only replaces its blocks. */
    bool replaces = trend->last_made_at - trend->rose_at > trend_now() / 8;
    return site_account(site) && !site->supplies && !replaces &&
           (trend->floors || (site->pool && trend->bytes_at_work));
}

/* A quick test, which spares most programs the findings and the command their stacks. */
static bool any_line_may_grow(void)
{
    uint64_t rises = 0, bytes = 0;
    TABLE_FOR_EACH(struct site, site, sites_all()) {
        if (is_candidate(site) && site->trend.bytes_at_work &&
            site->trend.rose_at >= trend_now() / 2) {
            rises += site->trend.rises;
            bytes += site->trend.bytes_at_work;
        }
    }
    return rises >= GROWTH_FEWEST_STEPS / 2 && bytes;
}

static size_t part_of_run(uint64_t tick)
{
    return tick < trend_now() ? tick * TREND_WINDOWS / trend_now() : TREND_WINDOWS - 1;
}

/* For each part of the run, the last allocation of any loop that had begun by then. */
static void find_ends_of_loops(uint64_t ends[TREND_WINDOWS])
{
    TABLE_FOR_EACH(struct site, site, sites_all()) {
        uint64_t *end = &ends[part_of_run(site->trend.first_made_at)];
        if (site->made >= FEWEST_IN_LOOP && site_account(site) && !site->supplies &&
            site->trend.last_made_at > *end)
            *end = site->trend.last_made_at;
    }
    for (size_t i = 1; i < TREND_WINDOWS; i++)
        ends[i] = ends[i] > ends[i - 1] ? ends[i] : ends[i - 1];
}

static void count_reused_bytes(void)
{
    TABLE_FOR_EACH(struct site, site, sites_all()) {
        site->all_bytes_reused = site->trend.bytes_reused;
    }
    BLOCKS_FOR_EACH(block) {
        block->site->all_bytes_reused += block_is_reused(block) ? block->range.size : 0;
    }
    SUBALLOCATIONS_FOR_EACH(block) {
        block->site->all_bytes_reused += block_is_reused(block) ? block->range.size : 0;
    }
}

static void report(const struct site *site, const uint64_t ends_of_loops[TREND_WINDOWS])
{
    const struct trend *trend = &site->trend;
    uint64_t middle = trend->first_made_at + (trend->rose_at - trend->first_made_at) / 2;
    struct finding finding =
        finding_in_work(&(struct work){site->key.stack, site->key.api}, REASON_GROWTH_SITE, NULL);
    finding.key.site = site;
    finding.key.label = site->has_many_labels ? NULL : site->last_label;
    finding.bytes = trend->bytes_at_work;
    finding.times = trend->count_at_work;
    finding_add_detail(&finding, DETAIL_NUMBER("bytes_reused", site->all_bytes_reused));
    finding_add_detail(&finding,
                       DETAIL_NUMBER("loop_ended_at", ends_of_loops[part_of_run(middle)]));
    findings_add(&finding);
}

void growth_judge(void)
{
    ASSERT_LOCKED();
    sites_advance_trends();
    if (!any_line_may_grow())
        return;
    uint64_t ends_of_loops[TREND_WINDOWS] = {0};
    find_ends_of_loops(ends_of_loops);
    count_reused_bytes();
    TABLE_FOR_EACH(struct site, site, sites_all()) {
        if (is_candidate(site))
            report(site, ends_of_loops);
    }
}
