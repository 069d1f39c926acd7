/* Blocks, and the accounts of who holds what. */
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/forgotten.h"
#include "core/model/sites.h"
#include "tests/unit.h"

static struct site *site_named(const char *api, int device)
{
    return sites_obtain(&(struct call){.api = api}, BLOCK_DEVICE, place_of(SPACE_DEVICE, device));
}

static void history_keeps_only_the_newest(void **state)
{
    SCOPED_LOCK;
    options.history = 3;
    for (uintptr_t i = 1; i <= 5; i++)
        blocks_retire(blocks_add(site_named("a", 0), i * 0x1000, 100));
    assert_null(blocks_freed_at(0x2000));
    assert_non_null(blocks_freed_at(0x3063));
    assert_null(blocks_freed_at(0x3064));
    assert_null(blocks_live_at(0x5000));
    assert_non_null(blocks_freed_at(0x5000));
}

static void reuse_of_an_address_ends_its_history(void **state)
{
    SCOPED_LOCK;
    options.history = 100;
    blocks_retire(blocks_add(site_named("a", 1), 0x10000, 0x100));
    blocks_retire(blocks_add(site_named("a", 1), 0x10100, 0x100));
    struct block *block = blocks_add(site_named("a", 1), 0x100f0, 0x20);
    assert_null(blocks_freed_at(0x10000));
    assert_null(blocks_freed_at(0x101f0));
    assert_ptr_equal(blocks_live_at(0x1010f), block);
}

static void forgotten_ranges_merge_only_past_their_limit(void **state)
{
    SCOPED_LOCK;
    const uintptr_t first = (uintptr_t)1 << 40, apart = 0x1000, count = MOST_FORGOTTEN_RANGES + 9;
    for (uintptr_t i = 0; i < count; i++)
        forgotten_add(first + i * apart, 100);
    for (uintptr_t i = 0; i < count; i++)
        assert_true(forgotten_includes(first + i * apart + 99));
    assert_false(forgotten_includes(first + 100));
    assert_true(forgotten_includes(first + (count - 1) * apart - 1));
    assert_false(forgotten_includes(first + count * apart));
}

static void peak_names_those_who_held_it_then(void **state)
{
    SCOPED_LOCK;
    struct site *early = site_named("early", 2), *steady = site_named("steady", 2);
    struct site *late = site_named("late", 2);
    site_gain(steady, 300);
    site_gain(early, 500);
    site_lose(early, 500);
    site_gain(late, 400);

    assert_int_equal(early->usage->peak, 800);
    assert_int_equal(site_bytes_at_peak(early), 500);
    assert_int_equal(site_bytes_at_peak(steady), 300);
    assert_int_equal(site_bytes_at_peak(late), 0);
    struct holders_of_place holders = sites_holding(place_of(SPACE_DEVICE, 2));
    assert_int_equal(holders.count, 2);
    assert_true(holders.items[0].site == steady && holders.items[1].site == late);
}

RUN(cmocka_unit_test(history_keeps_only_the_newest),
    cmocka_unit_test(reuse_of_an_address_ends_its_history),
    cmocka_unit_test(forgotten_ranges_merge_only_past_their_limit),
    cmocka_unit_test(peak_names_those_who_held_it_then))
