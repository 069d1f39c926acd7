/* Holds the address index against a plain array, over seeded random histories. */
#include "core/base/ranges.h"
#include "tests/unit.h"

enum { SLOTS = 300, SPACING = 64, STEPS = 20000 };

static struct range slots[SLOTS];

static struct range *slowly_overlapping(uintptr_t start, size_t size)
{
    for (int i = SLOTS - 1; i >= 0; i--)
        if (slots[i].size && slots[i].start < start + size && start < range_end(&slots[i]))
            return &slots[i];
    return NULL;
}

static struct range *slowly_ceiling(uintptr_t address)
{
    for (int i = 0; i < SLOTS; i++)
        if (slots[i].size && slots[i].start >= address)
            return &slots[i];
    return NULL;
}

static void agrees_with_an_array(void **state)
{
    struct ranges index = {0};
    unsigned seed = 1;
    for (int step = 0; step < STEPS; step++) {
        uintptr_t i = rand_r(&seed) % SLOTS;
        if (slots[i].size) {
            ranges_remove(&index, &slots[i]);
            slots[i].size = 0;
        } else {
            slots[i] = (struct range){i * SPACING, 1 + rand_r(&seed) % SPACING};
            ranges_insert(&index, &slots[i]);
        }
        uintptr_t address = rand_r(&seed) % (SLOTS * SPACING);
        size_t size = 1 + rand_r(&seed) % 200;
        assert_ptr_equal(ranges_containing(&index, address), slowly_overlapping(address, 1));
        assert_ptr_equal(ranges_overlapping(&index, address, size),
                         slowly_overlapping(address, size));
        assert_ptr_equal(ranges_ceiling(&index, address), slowly_ceiling(address));
    }
}

static int depth(const struct range *range)
{
    int left = range->left ? depth(range->left) : 0, right = range->right ? depth(range->right) : 0;
    return 1 + (left > right ? left : right);
}

static void stays_shallow_for_addresses_in_order(void **state)
{
    static struct range ranges[1 << 16];
    struct ranges index = {0};
    for (uintptr_t i = 0; i < 1 << 16; i++) {
        ranges[i] = (struct range){0x7f0000000000 + i * 512, 512};
        ranges_insert(&index, &ranges[i]);
    }
    assert_in_range(depth(index.root), 16, 64);
    assert_ptr_equal(ranges_overlapping(&index, 0, SIZE_MAX), &ranges[(1 << 16) - 1]);
}

RUN(cmocka_unit_test(agrees_with_an_array), cmocka_unit_test(stays_shallow_for_addresses_in_order))
