/* Reports as declared types: reading, writing, copying and wording. */
#include "reports/analysis/load.h"
#include "reports/model/report_types.h"
#include "reports/support/fail.h"
#include "reports/support/json_writing.h"
#include "reports/support/number_sets.h"
#include "reports/wording/remedies.h"
#include "reports/wording/wording.h"
#include "tests/unit.h"

static struct document document_with(const char *finding, char **problem)
{
    char *text = format("{\"schema\": 1, \"totals\": {}, \"findings\": [%s]}", finding);
    struct document document = load_text(text, problem);
    free(text);
    return document;
}

static void a_headline_outlasts_a_missing_value(void **state)
{
    struct storage *storage = storage_new();
    struct finding finding = {0};
    for (enum finding_reason reason = 0; reason < REASON_COUNT; reason++) {
        finding_change_reason(&finding, reason);
        wording_apply(storage, &finding);
        assert_true(*finding.message && !strpbrk(finding.message, "{}\n"));
        if (!remedy_of(&finding))
            fail_msg("%s has no remedy; see reports/wording/remedies.c", finding.kind_name);
        FOR_EACH(sentence, finding.explanation) {
            assert_null(strstr(*sentence, "??"));
        }
    }
    finding_change_reason(&finding, REASON_KERNEL_FAULT_UNEXPLAINED);
    wording_apply(storage, &finding);
    assert_string_equal(finding.message, "kernel `??` faulted, though its arguments look sound");
    storage_free(storage);
}

static void damage_is_named_by_its_place(void **state)
{
#define LEAK "\"kind\": \"leak\", \"severity\": \"error\""
    static const char *const cases[][2] = {
        {"7", "findings[0] is not an object"},
        {"{\"kind\": \"leak\"}", "findings[0].severity is missing"},
        {"{\"kind\": \"leak\", \"severity\": \"suspect\"}",
         "findings[0].severity has an unknown value"},
        {"{" LEAK "}, {" LEAK ", \"count\": \"2\"}", "findings[1].count is not a whole number"},
        {"{" LEAK ", \"bytes\": -1}", "findings[0].bytes is out of range"},
        {"{" LEAK ", \"stacks\": {\"at\": [{\"file\": 1}]}}",
         "findings[0].stacks.at[0].file is not a text"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *problem = NULL;
        assert_null(document_with(cases[i][0], &problem).storage);
        assert_string_equal(problem + strlen("the text is damaged: "), cases[i][1]);
        free(problem);
    }
}

static void a_copy_keeps_what_a_later_release_added(void **state)
{
    const char *novel =
        "{\"kind\": \"novel\", \"severity\": \"advice\", \"message\": \"as it was\","
        "\"shape\": \"round\","
        "\"stacks\": {\"at\": [{\"file\": \"\\ufffd\", \"file_hex\": \"ff\"}]}}";
    char *problem = NULL;
    struct report *report = document_with(novel, &problem).report;
    assert_null(problem);
    struct report *copy = report_copy(report);
    report_free(report);
    assert_int_equal(finding_class_of(copy->findings.items), CLASS_ADVICE);
    wording_apply(copy->storage, copy->findings.items);
    struct text_stream json;
    json_write(text_stream_open(&json), &report_type, copy);
    char *text = text_stream_close(&json);
    assert_non_null(strstr(text, "\"kind\": \"novel\""));
    assert_non_null(strstr(text, "\"message\": \"as it was\""));
    assert_non_null(strstr(text, "\"shape\": \"round\""));
    assert_non_null(strstr(text, "\"file_hex\": \"ff\""));
    free(text);
    report_free(copy);
}

static void runs_of_ranks_join_when_they_touch(void **state)
{
    struct storage *storage = storage_new();
    struct number_set set = {0};
    number_set_add_text(storage, &set, "9,1-2,6,12-4000000");
    number_set_add(storage, &set, 4);
    assert_string_equal(number_set_text(storage, set), "1-2,4,6,9,12-4000000");
    number_set_add_text(storage, &set, "3-8");
    assert_string_equal(number_set_text(storage, set), "1-9,12-4000000");
    assert_string_equal(number_set_text(storage, number_set_complement(storage, set, 20)),
                        "0,10-11");
    storage_free(storage);
}

RUN(cmocka_unit_test(a_headline_outlasts_a_missing_value),
    cmocka_unit_test(damage_is_named_by_its_place),
    cmocka_unit_test(a_copy_keeps_what_a_later_release_added),
    cmocka_unit_test(runs_of_ranks_join_when_they_touch))
