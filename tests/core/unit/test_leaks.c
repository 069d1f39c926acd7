/* Other threads may go on allocating while the process ends. */
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/checks/leaks/leaks.h"
#include "core/events/events.h"
#include "tests/unit.h"

static const struct backend backend = {.name = "test"};

static void a_block_that_is_younger_than_the_search_is_no_leak(void **state)
{
    leaks_search_at_end(&(struct last_moment){.end = END_BY_CHOICE});
    struct allocation allocation = {.kind = BLOCK_DEVICE,
                                    .place = place_of(SPACE_DEVICE, 0),
                                    .size = 64,
                                    .address = 0x300000000000};
    allocation_made(&(struct call){.backend = &backend, .api = __func__}, &allocation,
                    OUTCOME_DONE);
    {
        SCOPED_LOCK;
        leaks_report(END_BY_CHOICE);
    }
    assert_int_equal(run_occurrences(FINDING_LEAK), 0);
    assert_int_equal(run_occurrences(FINDING_HELD_AT_EXIT), 1);
}

RUN(cmocka_unit_test(a_block_that_is_younger_than_the_search_is_no_leak))
