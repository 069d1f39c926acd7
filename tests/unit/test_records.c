/* The space table, allocation records, and the accounts of who holds what. */
#include "core/base/options.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/sites.h"
#include "tests/unit/unit.h"

static struct site *site_named(const char *api, int device)
{
    return sites_obtain(&(struct call){.api = api}, BLOCK_DEVICE, place_of(SPACE_DEVICE, device));
}

static void spaces_follow_kokkos(void **state)
{
    assert_false(space_allows(SPACE_HOST, MAY_ACCESS, SPACE_DEVICE));
    assert_true(space_allows(SPACE_HOST, MAY_COPY, SPACE_DEVICE));
    assert_false(space_allows(SPACE_DEVICE, MAY_ACCESS, SPACE_HOST));
    assert_true(space_allows(SPACE_DEVICE, MAY_ACCESS, SPACE_PINNED));
    assert_true(space_allows(SPACE_HOST, MAY_ASSIGN, SPACE_PINNED));
    assert_false(space_allows(SPACE_PINNED, MAY_ASSIGN, SPACE_HOST));
    assert_true(space_allows(SPACE_DEVICE, MAY_ASSIGN, SPACE_MANAGED));
    assert_false(space_allows(SPACE_MANAGED, MAY_ASSIGN, SPACE_DEVICE));
    assert_true(space_allows(SPACE_DEVICE, MAY_ACCESS, SPACE_SCRATCH));
    assert_false(space_allows(SPACE_DEVICE, MAY_COPY, SPACE_SCRATCH));
}

static void history_keeps_only_the_newest(void **state)
{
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
    options.history = 100;
    blocks_retire(blocks_add(site_named("a", 1), 0x10000, 0x100));
    blocks_retire(blocks_add(site_named("a", 1), 0x10100, 0x100));
    struct block *block = blocks_add(site_named("a", 1), 0x100f0, 0x20);
    assert_null(blocks_freed_at(0x10000));
    assert_null(blocks_freed_at(0x101f0));
    assert_ptr_equal(blocks_live_at(0x1010f), block);
}

static void peak_names_those_who_held_it_then(void **state)
{
    struct site *early = site_named("early", 2), *steady = site_named("steady", 2);
    struct site *late = site_named("late", 2);
    site_gain(steady, 300);
    site_gain(early, 500);
    site_lose(early, 500);
    site_gain(late, 400);
    struct holder holders[MOST_HOLDERS];

    assert_int_equal(early->usage->peak, 800);
    assert_int_equal(site_bytes_at_peak(early), 500);
    assert_int_equal(site_bytes_at_peak(steady), 300);
    assert_int_equal(site_bytes_at_peak(late), 0);
    sites_largest(place_of(SPACE_DEVICE, 2), holders);
    assert_true(holders[0].site == late && holders[1].site == steady && !holders[2].site);
}

RUN(cmocka_unit_test(spaces_follow_kokkos), cmocka_unit_test(history_keeps_only_the_newest),
    cmocka_unit_test(reuse_of_an_address_ends_its_history),
    cmocka_unit_test(peak_names_those_who_held_it_then))
