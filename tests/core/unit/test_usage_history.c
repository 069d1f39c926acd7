/* Holds each site's share of a history against a log of all that the sites have held. */
#include "core/base/lock.h"
#include "core/model/usage_history.h"
#include "tests/unit.h"

enum { SITES = 5, CHANGES = 20000 };

static void shares_are_those_of_each_steps_high(void **state)
{
    static struct usage_history history;
    static uint64_t held[CHANGES + 1][SITES];
    struct share shares[SITES] = {0};
    uint64_t live = 0, peak = 0, milliseconds = 0;
    unsigned seed = 1;
    SCOPED_LOCK;
    for (int change = 1; change <= CHANGES; change++) {
        int site = rand_r(&seed) % (change % 500 ? SITES - 1 : SITES); /* the last rarely changes */
        memcpy(held[change], held[change - 1], sizeof *held);
        held[change][site] = rand_r(&seed) % 3 ? 1000 + rand_r(&seed) % 9000 : 0;
        milliseconds += rand_r(&seed) % 1000 ? rand_r(&seed) % 2 : 700;
        usage_history_advance(&history, milliseconds, live);
        live += held[change][site] - held[change - 1][site];
        peak = live > peak ? live : peak;
        usage_history_change(&history, &shares[site], held[change - 1][site], live);
    }
    assert_int_equal(history.last, milliseconds >> history.shift);
    uint64_t highest = 0;
    for (unsigned step = 0; step <= history.last; step++) {
        struct high high = history.highs[step];
        uint64_t sum = 0;
        for (int site = 0; site < SITES; site++) {
            uint64_t share =
                usage_history_share(&history, &shares[site], held[CHANGES][site], step);
            assert_int_equal(share, held[high.change][site]);
            sum += share;
        }
        assert_int_equal(sum, high.bytes);
        highest = sum > highest ? sum : highest;
    }
    assert_int_equal(highest, peak);
}

RUN(cmocka_unit_test(shares_are_those_of_each_steps_high))
