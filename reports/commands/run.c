/* spacesan run: starts a program with the library preloaded. */
#include "core/base/launcher.h"
#include "core/base/options.h"
#include "core/base/paths.h"
#include "reports/commands/commands.h"
#include "reports/commands/flags.h"
#include "reports/commands/installation.h"
#include "reports/supervisor/child.h"
#include "reports/supervisor/supervisor.h"
#include "reports/support/fail.h"
#include "reports/support/protection.h"
#include "reports/support/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: spacesan run [--NAME=VALUE]... [--] PROGRAM [ARGUMENT]...\n"
    "Runs a program under spacesan, and gives one report for it and all its children.\n"
    "Each flag sets the option of its name:\n\n";

static void append_to_variable(const char *name, const char *addition)
{
    const char *present = getenv(name);
    char *value = present && *present ? format("%s:%s", present, addition) : format("%s", addition);
    setenv(name, value, true);
    free(value);
}

static bool can_be_quoted(const char *value)
{
    return !strchr(value, '"') || !strchr(value, '\'');
}

/* The program and its children read their options from the environment. */
static void pass_option_on(const struct option *option, const char *value)
{
    if (!can_be_quoted(value))
        fail("the value of --%s cannot hold both kinds of quote", option->name);
    char quote = strchr(value, '"') ? '\'' : '"';
    char *setting = format("%s=%c%s%c", option->name, quote, value, quote);
    append_to_variable(OPTIONS_VARIABLE, setting);
    free(setting);
}

static void refuse_variable(const char *message)
{
    fail(OPTIONS_VARIABLE ": %s", message);
}

static bool tells_processes_apart(const char *pattern)
{
    return strstr(pattern, "%p") || strstr(pattern, "%r") || strstr(pattern, "%q");
}

/* If a report's path tells processes apart, each process writes one, and the run none. */
static void expand_path(struct options *settings, const struct option *option)
{
    const char *pattern = option_path(option, settings);
    char path[PATH_MAX] = "";
    bool is_ours = option->type != OPTION_REPORT || !tells_processes_apart(pattern);
    if (*pattern && is_ours && !paths_expand(pattern, path))
        fail("the path %.40s... is too long", pattern);
    options_set(settings, option, path, flags_give_up);
}

/* The same options, with paths that name the files of the whole run. */
static struct options settings_of_run(const struct options *patterns)
{
    struct options settings = *patterns;
    FOR_EACH_OPTION(option) {
        if (option_is_path(option) && option->offset != offsetof(struct options, log_path))
            expand_path(&settings, option);
    }
    return settings;
}

static void share_directory(void)
{
    unsetenv(RUN_DIRECTORY_VARIABLE);
    paths_remember_directory();
    setenv(RUN_DIRECTORY_VARIABLE, paths_directory(), true);
}

/* A run within this one has a folder of its own, so it must inherit no relative path. */
static void pass_absolute_paths_on(const struct options *patterns)
{
    FOR_EACH_OPTION(option) {
        const char *pattern = option_is_path(option) ? option_path(option, patterns) : "";
        if (!*pattern || *pattern == '/' || !*paths_directory())
            continue;
        struct text_stream stream;
        FILE *out = text_stream_open(&stream);
        for (const char *at = paths_directory(); *at; at++)
            fprintf(out, *at == '%' ? "%%%c" : "%c", *at);
        fprintf(out, "/%s", pattern);
        char *absolute = text_stream_close(&stream);
        if (can_be_quoted(absolute))
            pass_option_on(option, absolute);
        free(absolute);
    }
}

static void protect_arguments(char **arguments)
{
    protect_input("/dev/stdin");
    for (; *arguments; arguments++) {
        protect_input(*arguments);
        if (strchr(*arguments, '='))
            protect_input(strchr(*arguments, '=') + 1);
    }
}

/* The library goes last in LD_PRELOAD, because a sanitizer's runtime has to be first. */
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

int subcommand_run(int count, char **arguments)
{
    const struct syntax syntax = {
        .usage = usage, .runs_program = true, .on_option = pass_option_on};
    char **program = flags_read(count, arguments, syntax).operands;
    if (!*program)
        fail("run needs a program; see spacesan run --help");
    preload_library();
    share_directory();
    struct options patterns;
    options_parse(&patterns, getenv(OPTIONS_VARIABLE), refuse_variable);
    const struct options settings = settings_of_run(&patterns);
    pass_absolute_paths_on(&patterns);
    protect_arguments(program);
    protection_check(&settings);
    if (launcher_keeps_raw_records(&settings) && !options_ask_for_verdict(&settings))
        return child_become(program);
    return supervisor_run(program, &settings, &patterns);
}
