/* spacesan run: starts a program with the library preloaded. */
#include "core/base/launcher.h"
#include "core/base/options.h"
#include "core/base/paths.h"
#include "core/base/writer.h"
#include "reports/commands/commands.h"
#include "reports/commands/flags.h"
#include "reports/commands/installation.h"
#include "reports/supervisor/child.h"
#include "reports/supervisor/supervisor.h"
#include "reports/support/fail.h"
#include "reports/support/protection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_usage(void)
{
    char buffer[4096];
    struct writer out = writer_open(buffer, sizeof buffer, STDOUT_FILENO);
    writer_format(
        &out, "Usage: spacesan run [--NAME=VALUE]... [--] PROGRAM [ARGUMENT]...\n"
              "Runs a program under spacesan, and gives one report for it and all its children.\n"
              "Each flag sets the option of its name:\n\n");
    options_list(&out);
    writer_flush(&out);
}

static void append_to_variable(const char *name, const char *addition)
{
    const char *present = getenv(name);
    char *value = present && *present ? format("%s:%s", present, addition) : format("%s", addition);
    setenv(name, value, true);
    free(value);
}

static void add_option(const struct option *option, const char *value)
{
    if (strchr(value, '"') && strchr(value, '\''))
        fail("the value of --%s cannot hold both kinds of quote", option->name);
    char quote = strchr(value, '"') ? '\'' : '"';
    char *setting = format("%s=%c%s%c", option->name, quote, value, quote);
    options_set(&options, option, value, flags_give_up);
    append_to_variable(OPTIONS_VARIABLE, setting);
    free(setting);
}

/* Reads the flag that the arguments begin with, and returns how many of them it took. */
static int read_flag(char **arguments)
{
    const char *name = arguments[0] + strspn(arguments[0], "-");
    size_t length = strcspn(name, "=");
    const struct option *option = options_find(name, length, flags_give_up);
    bool takes_next = !name[length] && option_needs_value(option);
    if (takes_next && (!arguments[1] || strncmp(arguments[1], "--", 2) == 0))
        fail("%s needs a value", arguments[0]);
    add_option(option, takes_next ? arguments[1] : name[length] ? name + length + 1 : "1");
    return 1 + takes_next;
}

static void refuse_variable(const char *message)
{
    fail(OPTIONS_VARIABLE ": %s", message);
}

static void expand(char *pattern)
{
    char path[PATH_MAX];
    if (*pattern && !paths_expand(pattern, path))
        fail("the path %.40s... is too long", pattern);
    if (*pattern)
        snprintf(pattern, PATH_MAX, "%s", path);
}

/* A path that tells processes apart is left to them. */
static void expand_if_shared(char *pattern)
{
    if (strstr(pattern, "%p") || strstr(pattern, "%r") || strstr(pattern, "%q"))
        *pattern = '\0';
    expand(pattern);
}

static void settle_paths(char **arguments)
{
    unsetenv(RUN_DIRECTORY_VARIABLE);
    paths_remember_directory();
    setenv(RUN_DIRECTORY_VARIABLE, paths_directory(), true);
    expand_if_shared(options.json);
    expand_if_shared(options.html);
    expand(options.suppressions);
    expand(options.gen_suppressions);
    protect_input("/dev/stdin");
    for (; *arguments; arguments++) {
        protect_input(*arguments);
        if (strchr(*arguments, '='))
            protect_input(strchr(*arguments, '=') + 1);
    }
    protection_check();
}

/* Last in the list, because a sanitizer's runtime wants to be first. */
static void preload_library(void)
{
    char *folder = find_library_folder(), *library = format("%s/" LIBRARY, folder);
    if (strchr(folder, ':'))
        fail("the loader cannot preload from %s, because of the colon", folder);
    if (strchr(folder, ' ')) /* LD_PRELOAD splits at spaces; the search path does not */
        append_to_variable("LD_LIBRARY_PATH", folder);
    append_to_variable("LD_PRELOAD", strchr(folder, ' ') ? LIBRARY : library);
    free(library);
    free(folder);
}

int command_run(int count, char **arguments)
{
    int at = 1;
    while (at < count && arguments[at][0] == '-' && strcmp(arguments[at], "--") != 0) {
        if (strcmp(arguments[at], "--help") == 0 || strcmp(arguments[at], "-h") == 0) {
            print_usage();
            return 0;
        }
        at += read_flag(arguments + at);
    }
    at += at < count && strcmp(arguments[at], "--") == 0;
    if (at == count)
        fail("run needs a program; see spacesan run --help");
    preload_library();
    options_parse(&options, getenv(OPTIONS_VARIABLE), refuse_variable);
    settle_paths(arguments + at);
    return launcher_keeps_raw_records(&options) && !options_ask_for_verdict(&options)
               ? child_become(arguments + at)
               : tree_run(arguments + at);
}
