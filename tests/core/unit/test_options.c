/* Options as people type them, and the paths in them. */
#include "core/base/options.h"
#include "core/base/paths.h"
#include "tests/unit.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char complaints[2000];

static void collect(const char *message)
{
    size_t used = strlen(complaints);
    snprintf(complaints + used, sizeof complaints - used, "%s\n", message);
}

static void parse(const char *text)
{
    complaints[0] = '\0';
    options_parse(&options, text, collect);
}

static void spellings_read_alike(void **state)
{
    static const char *const spellings[] = {
        "mode=strict:json=Out.json:symbolize=0",
        "mode=strict,json=Out.json,symbolize=off",
        "  MODE = Strict   Json=Out.json\r\n Symbolize=FALSE ",
        "\"mode=strict:json=Out.json:symbolize=no\"",
        "mode='strict', json=\"Out.json\", symbolize='0'",
        "--mode=strict --json=Out.json --symbolize=0",
        "::mode=watch:mode=strict::json=Out.json:symbolize=0:",
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        parse(spellings[i]);
        assert_string_equal(complaints, "");
        assert_int_equal(options.mode, MODE_STRICT);
        assert_string_equal(options.json, "Out.json");
        assert_false(options.symbolize);
    }
}

static void quotes_protect_separators(void **state)
{
    parse("log-path='my logs/a:b,c.txt' json= help");
    assert_string_equal(complaints, "");
    assert_string_equal(options.log_path, "my logs/a:b,c.txt");
    assert_string_equal(options.json, "");
    assert_true(options.help);
}

static void each_mistake_gets_one_message(void **state)
{
    parse("jsno=x:mode=strcit:history=12k:stack_depth=9999:log_path:history=7");
    assert_string_equal(
        complaints, "unknown option 'jsno'; the nearest is 'json'\n"
                    "option 'mode' takes watch|strict|deep, not 'strcit'; the nearest is 'strict'\n"
                    "option 'history' takes 0..100000000, not '12k'\n"
                    "option 'stack_depth' takes 16..128, not '9999'\n"
                    "option 'log_path' needs a value: log_path=PATH\n");
    assert_int_equal(options.mode, MODE_WATCH);
    assert_int_equal(options.stack_depth, 48);
    assert_int_equal(options.history, 7);
}

static void any_text_is_survived(void **state)
{
    static const char letters[] = "=:,'\" -jsonmde1";
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[24] = "";
        for (int i = rand_r(&seed) % (int)sizeof text; i-- > 0;)
            text[i] = letters[rand_r(&seed) % (sizeof letters - 1)];
        parse(text);
        assert_in_range(options.mode, MODE_WATCH, MODE_STRICT);
    }
}

static void placeholders_expand(void **state)
{
    char path[PATH_MAX], expected[PATH_MAX], host[100];
    gethostname(host, sizeof host);
    setenv("SLURM_PROCID", "3", true);
    setenv("RANK", "12", true);
    setenv("WORLD_SIZE", "16", true);
    setenv("JOB", "night", true);
    assert_true(paths_expand("/o/%q{JOB}%q{UNSET}.%h.%r.%p.100%%.%x%", path));
    snprintf(expected, sizeof expected, "/o/night.%s.12.%d.100%%.%%x%%", host, getpid());
    assert_string_equal(path, expected);
}

static void relative_paths_ignore_a_later_chdir(void **state)
{
    char path[PATH_MAX];
    assert_int_equal(chdir("/usr"), 0);
    paths_remember_directory();
    assert_int_equal(chdir("/"), 0);
    assert_true(paths_expand("out.json", path));
    assert_string_equal(path, "/usr/out.json");
}

RUN(cmocka_unit_test(spellings_read_alike), cmocka_unit_test(quotes_protect_separators),
    cmocka_unit_test(each_mistake_gets_one_message), cmocka_unit_test(any_text_is_survived),
    cmocka_unit_test(placeholders_expand), cmocka_unit_test(relative_paths_ignore_a_later_chdir))
