/* Patterns, names, sizes, and text that comes from the program. */
#include "core/base/json_writer.h"
#include "core/base/pattern.h"
#include "core/base/writer.h"
#include "reports/symbols/cxx_names.h"
#include "reports/symbols/rules.h"
#include "reports/wording/wording.h"
#include "tests/unit.h"

#include <jansson.h>

static void patterns_match_like_leaksanitizers(void **state)
{
    assert_true(pattern_matches("Pool", "app::PoolAllocator::grow"));
    assert_true(pattern_matches("^app::*::grow$", "app::PoolAllocator::grow"));
    assert_true(pattern_matches("^grow$", "grow"));
    assert_false(pattern_matches("^Pool", "app::Pool"));
    assert_false(pattern_matches("^grow$", "grow_more"));
    assert_false(pattern_matches("grow*Pool", "Pool::grow"));
    assert_false(pattern_matches("^long", "lo"));
}

static void rules_take_the_owner_above_them(void **state)
{
    struct storage *storage = storage_new();
    struct rules rules =
        rules_parse(storage, "# owner: Pool\r\n\r\n leak : a::b \r\n# other\nleak:c");
    assert_int_equal(rules.count, 2);
    assert_string_equal(rules.items[0].pattern, "a::b");
    assert_string_equal(rules.items[1].owner, "Pool");
    storage_free(storage);
}

static void assert_shortened(const char *name, const char *expected)
{
    char *shortened = shorten_name(name);
    assert_string_equal(shortened, expected);
    free(shortened);
}

static void pointers_are_told_from_numbers(void **state)
{
    const char *name = "ns::(anonymous namespace)::step<int*>(Pair<int*, int>, float const*, long, "
                       "void (*)(int), float (*) [4])";
    const bool expected[] = {false, true, false, false, true, false};
    for (int i = 0; i < 6; i++)
        assert_int_equal(signature_has_pointer(name, i), expected[i]);
    assert_false(signature_has_pointer("plain_c_kernel", 0));
}

static void only_long_lists_are_shortened(void **state)
{
    assert_shortened("Grid<float>::fill(int)", "Grid<float>::fill(int)");
    assert_shortened("std::vector<Cell<int>, std::allocator<Cell<int> > >::resize(unsigned long)",
                     "std::vector<...>::resize(unsigned long)");
    assert_shortened("operator<<(std::ostream&, Matrix<double> const&)", "operator<<(...)");
    assert_shortened("broken<(name", "broken<(name");
}

static void sizes_have_three_digits(void **state)
{
    assert_string_equal(wording_size(1023).text, "1023 B");
    assert_string_equal(wording_size(4 << 20).text, "4.00 MiB");
    assert_string_equal(wording_size((1 << 20) - 1).text, "1.00 MiB");
    assert_string_equal(wording_size(480 << 20).text, "480 MiB");
    assert_string_equal(wording_size(INT64_MAX).text, "8.00 EiB");
}

static void any_bytes_make_valid_json(void **state)
{
    char buffer[200];
    struct emitter out = {.writer = writer_open(buffer, sizeof buffer, WRITER_NO_FILE)};
    emit_open(&out, NULL, '{');
    emit_string(&out, "text", "\"\\\n\x1b \xc3\xa9 \xff \xed\xa0\x80");
    emit_number(&out, "huge", UINT64_MAX);
    emit_close(&out, '}');
    json_t *parsed = json_loads(buffer, 0, NULL);
    assert_string_equal(json_string_value(json_object_get(parsed, "text")),
                        "\"\\\n\x1b \xc3\xa9 \uFFFD \uFFFD\uFFFD\uFFFD");
    assert_int_equal(json_integer_value(json_object_get(parsed, "huge")), INT64_MAX);
    json_decref(parsed);
}

RUN(cmocka_unit_test(patterns_match_like_leaksanitizers),
    cmocka_unit_test(rules_take_the_owner_above_them),
    cmocka_unit_test(only_long_lists_are_shortened),
    cmocka_unit_test(pointers_are_told_from_numbers), cmocka_unit_test(sizes_have_three_digits),
    cmocka_unit_test(any_bytes_make_valid_json))
