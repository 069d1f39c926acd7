/* The sieve for pointers finds each one, wherever in a struct of whatever length it lies. */
#include "core/base/lock.h"
#include "core/host/modules.h"
#include "core/model/pointer_scan.h"
#include "tests/unit.h"

enum { MOST_WORDS = 140 }; /* more than two batches */

static void finds_a_pointer_among_numbers(void **state)
{
    modules_refresh(); /* the sieve must know where the program lies */
    SCOPED_LOCK;
    const uintptr_t numbers[] = {1, (uintptr_t)-1, (uintptr_t)3 << 32 | 5, 0x3ff0000000000000};
    uintptr_t words[MOST_WORDS];
    for (size_t count = 1; count <= MOST_WORDS; count++) {
        for (size_t at = 0; at < count; at++) {
            for (size_t i = 0; i < MOST_WORDS; i++)
                words[i] = i == at || i >= count ? (uintptr_t)words : numbers[i % 4];
            struct pointer_candidate items[2];
            struct pointer_candidates list = {.items = items, .capacity = 2};
            candidates_scan(&list, words, count * sizeof *words,
                            (struct pointer_candidate){.offset = 16, .origin = ORIGIN_MEMBER});
            assert_int_equal(list.count, 1);
            assert_int_equal(items[0].value, (uintptr_t)words);
            assert_int_equal(items[0].offset, 16 + at * sizeof *words);
        }
    }
}

RUN(cmocka_unit_test(finds_a_pointer_among_numbers))
