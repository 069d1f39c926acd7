/* The laws that the table of spaces must obey, and what the model concludes from it. */
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/devices.h"
#include "tests/unit.h"

/* Those in which memory can be allocated. */
#define SPACES_FOR_EACH(each) for (enum space each = SPACE_HOST; each < SPACE_SCRATCH; each++)

static const struct backend backend = {.name = "one"}, other_backend = {.name = "other"};

static const struct block *block_in(enum allocation_kind kind, enum space space, int device)
{
    static uintptr_t address;
    struct call call = {.backend = &backend, .api = "allocate"};
    return blocks_add(sites_obtain(&call, kind, place_of(space, device)), address += 0x1000, 8);
}

static void the_relations_agree_with_each_other(void **state)
{
    SPACES_FOR_EACH(from) {
        assert_true(space_allows(from, MAY_ASSIGN, from));
        assert_false(space_allows(from, MAY_COPY, SPACE_SCRATCH));
        SPACES_FOR_EACH(to) {
            assert_true(space_allows(from, MAY_COPY, to));
            if (space_allows(from, MAY_ASSIGN, to))
                assert_true(space_allows(from, MAY_ACCESS, to));
        }
    }
}

static void a_kernel_reaches_every_block_but_pageable_memory(void **state)
{
    SCOPED_LOCK;
    SPACES_FOR_EACH(space) {
        const struct block *block = block_in(BLOCK_DEVICE, space, 0);
        assert_int_equal(device_reaches(&backend, 0, block), space != SPACE_HOST);
    }
}

static void another_devices_memory_takes_peer_access(void **state)
{
    SCOPED_LOCK;
    const struct block *block = block_in(BLOCK_DEVICE, SPACE_DEVICE, 1);
    assert_false(device_reaches(&backend, 0, block));
    assert_true(device_reaches(&other_backend, 0, block));
    assert_true(device_reaches(&backend, 0, block_in(BLOCK_POOLED, SPACE_DEVICE, 1)));
    device_note_peer(0, 1, true);
    assert_true(device_reaches(&backend, 0, block));
    assert_false(device_reaches(&backend, 1, block_in(BLOCK_DEVICE, SPACE_DEVICE, 0)));
    device_note_peer(0, 1, false);
    assert_false(device_reaches(&backend, 0, block));
}

static void only_the_hardware_rules_open_pageable_memory(void **state)
{
    SCOPED_LOCK;
    device_note_traits(&backend, 2, (struct device_traits){.reads_pageable = true});
    options.rules = RULES_HARDWARE;
    assert_true(device_reads_pageable(2));
    assert_false(device_reads_pageable(3));
    options.rules = RULES_PORTABLE;
    assert_false(device_reads_pageable(2));
}

static void managed_memory_is_not_the_host_side_of_a_copy(void **state)
{
    SPACES_FOR_EACH(space) {
        struct side side = {.place = place_of(space, 0)};
        assert_int_equal(side_is_on_host(&side), space == SPACE_HOST || space == SPACE_PINNED);
    }
}

RUN(cmocka_unit_test(the_relations_agree_with_each_other),
    cmocka_unit_test(a_kernel_reaches_every_block_but_pageable_memory),
    cmocka_unit_test(another_devices_memory_takes_peer_access),
    cmocka_unit_test(only_the_hardware_rules_open_pageable_memory),
    cmocka_unit_test(managed_memory_is_not_the_host_side_of_a_copy))
