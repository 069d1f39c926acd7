/* The list of notices has no end, and keeps each text once. */
#include "core/base/compiler.h"
#include "core/base/tracking.h"
#include "tests/unit.h"

static void keeps_every_notice_once(void **state)
{
    static const char texts[1000][2];
    for (size_t i = 0; i < 2 * LENGTH(texts); i++)
        tracking_notice(texts[i % LENGTH(texts)]);
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_ptr_equal(tracking_nth_notice(i), texts[i]);
    assert_null(tracking_nth_notice(LENGTH(texts)));
}

RUN(cmocka_unit_test(keeps_every_notice_once))
