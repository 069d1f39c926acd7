/* Finds the command beside the library, and tells it what the options ask for. */
#include "shim/delivery/command.h"

#include "core/base/clock.h"
#include "core/base/compiler.h"
#include "core/base/launcher.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/base/paths.h"
#include "core/base/writer.h"
#include "core/events/events.h"
#include "core/interface/process.h"
#include "core/interface/record_format.h"
#include "shim/delivery/spawn.h"
#include "shim/loader/lookup.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TIME_LIMIT_SECONDS = 120, NO_REPORT = -1 };

static char library[PATH_MAX];
static const char *settings;
static uint64_t run_start;
static char run_start_text[24];
static PER_PROCESS atomic_bool is_busy;

/* bash has a setenv of its own, which does not work before its main. */
static void tell_children(const char *name, const char *value)
{
    __typeof__(setenv) *libc_setenv = lookup_real(RTLD_NEXT, "setenv");
    libc_setenv(name, value, true);
}

static bool has_shared_output(void)
{
    FOR_EACH_OPTION(option) {
        const char *pattern = option_is_output(option) ? option_path(option, &options) : "";
        if (*pattern && !strstr(pattern, "%p"))
            return true;
    }
    return false;
}

/* Processes that share one output path tell a sibling's file from an old one by this time. */
static void agree_on_run_start(void)
{
    const char *inherited = getenv(RUN_START_VARIABLE);
    run_start = inherited ? strtoull(inherited, NULL, 10) : clock_read(CLOCK_REALTIME);
    struct writer out = writer_open(run_start_text, sizeof run_start_text, WRITER_NO_FILE);
    writer_format(&out, "%lu", run_start);
    if (!inherited && has_shared_output())
        tell_children(RUN_START_VARIABLE, run_start_text);
}

const char *command_run_start(void)
{
    return run_start_text;
}

bool command_has_earlier_report(void)
{
    static char path[PATH_MAX];
    FOR_EACH_OPTION(option) {
        struct stat status;
        const char *pattern = option->type == OPTION_REPORT ? option_path(option, &options) : "";
        if (*pattern && paths_expand(pattern, path) && paths_descriptor(path) < 0 &&
            stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
            nanoseconds_of(status.st_mtim) < run_start)
            return true;
    }
    return false;
}

static bool has_relative_path(void)
{
    FOR_EACH_OPTION(option) {
        const char *pattern = option_is_path(option) ? option_path(option, &options) : "";
        if (*pattern && *pattern != '/')
            return true;
    }
    return false;
}

static void agree_on_directory(void)
{
    if (!getenv(RUN_DIRECTORY_VARIABLE) &&
        (has_relative_path() ||
         (!options.json[0] && (launcher_keeps_raw_records(&options) || options.report_signal ||
                               options.report_interval))))
        tell_children(RUN_DIRECTORY_VARIABLE, paths_directory());
}

void command_set_up(const char *options_text)
{
    Dl_info info;
    settings = options_text;
    if (!dladdr(library, &info) || !realpath(info.dli_fname, library))
        library[0] = '\0';
    agree_on_run_start();
    agree_on_directory();
}

const char *command_library(void)
{
    return library;
}

void command_lock(void)
{
    while (atomic_exchange(&is_busy, true))
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

void command_unlock(void)
{
    is_busy = false;
}

static const char *find_command(void)
{
    static const char *const folders[] = {".", LIBRARY_TO_COMMAND};
    static char path[PATH_MAX];
    for (size_t i = 0; i < LENGTH(folders) && library[0]; i++) {
        struct writer out = writer_open(path, sizeof path, WRITER_NO_FILE);
        writer_format(&out, "%.*s%s/spacesan/", (int)(basename(library) - library), library,
                      folders[i]);
        bool is_folder = access(path, F_OK) == 0;
        path[out.length - 1] = '\0';
        if (!is_folder && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

/* The command gets only these variables. With LD_PRELOAD, it would load this library itself. */
static const char *const *command_environment(void)
{
    static const char *const wanted[] = {"LD_LIBRARY_PATH=", "NO_COLOR=", "TERM="};
    static const char *environment[LENGTH(wanted) + 1];
    size_t count = 0;
    for (char **entry = environ; entry && *entry; entry++)
        for (size_t i = 0; i < LENGTH(wanted) && count < LENGTH(wanted); i++)
            if (strncmp(*entry, wanted[i], strlen(wanted[i])) == 0)
                environment[count++] = *entry;
    environment[count] = NULL;
    return environment;
}

/* If the program has closed a standard stream, a new descriptor would take its place. */
int command_open_scratch(void)
{
    int low = memfd_create("spacesan", MFD_CLOEXEC);
    int file = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
    return file;
}

int command_stage_record(struct record_context *context)
{
    int file = command_open_scratch();
    context->run_start = run_start;
    if (run_record_write(file, context) && lseek(file, 0, SEEK_SET) == 0)
        return file;
    close(file);
    return -1;
}

/* The command's own standard output is the log, so it gets the program's under another number. */
static const char *lend_standard_output(int *copy, char path[PATH_MAX])
{
    if (*copy < 0)
        *copy = fcntl(STDOUT_FILENO, F_DUPFD, STDERR_FILENO + 1);
    struct writer out = writer_open(path, PATH_MAX, WRITER_NO_FILE);
    writer_format(&out, "/dev/fd/%d", *copy < 0 ? STDERR_FILENO : *copy);
    return path;
}

static const char *expanded(const char *pattern, bool is_wanted, char path[PATH_MAX], int *copy)
{
    if (!is_wanted || !*pattern)
        return "";
    if (paths_descriptor(pattern) == STDOUT_FILENO)
        return lend_standard_output(copy, path);
    if (paths_expand(pattern, path))
        return path;
    log_line("a path in the options is too long; using stderr instead");
    return "/dev/stderr";
}

/* Puts a flag and a path for each output into the words. */
static void name_outputs(struct request request, const char **words, int *copy)
{
    static struct {
        char flag[32], path[PATH_MAX];
    } outputs[OUTPUT_COUNT];
    size_t count = 0;
    FOR_EACH_OPTION(option) {
        if (!option_is_output(option))
            continue;
        const char *pattern = option_path(option, &options);
        bool is_asked_for = pattern == options.json && request.json;
        struct writer out = writer_open(outputs[count].flag, sizeof outputs->flag, WRITER_NO_FILE);
        writer_format(&out, "--%s", option->name);
        *words++ = outputs[count].flag;
        *words++ = expanded(is_asked_for ? request.json : pattern,
                            is_asked_for || request.writes_files, outputs[count++].path, copy);
    }
}

int command_report(struct request request)
{
    enum { FIRST_OUTPUT = 11, LAST_FLAG = FIRST_OUTPUT + 2 * OUTPUT_COUNT };
    static char suppressions[PATH_MAX], source_root[PATH_MAX];
    int copy = -1;
    const char *arguments[] = {find_command(),
                               "report",
                               "-",
                               "--options",
                               settings ? settings : "",
                               "--error-exitcode",
                               options.error_exitcode ? "1" : "0",
                               "--suppressions",
                               expanded(options.suppressions, true, suppressions, &copy),
                               "--source-root",
                               expanded(options.source_root, true, source_root, &copy),
                               [LAST_FLAG] = request.flag,
                               NULL};
    name_outputs(request, arguments + FIRST_OUTPUT, &copy);
    struct spawn spawn = {.arguments = arguments,
                          .environment = command_environment(),
                          .input = request.record,
                          .output = request.output,
                          .seconds = TIME_LIMIT_SECONDS};
    int status = arguments[0] && request.record >= 0 ? spawn_and_wait(&spawn) : NO_REPORT;
    close(request.record);
    close(copy);
    if (status != COMMAND_PASSED && status != COMMAND_FAILED_VERDICT)
        log_line(arguments[0] ? "the spacesan command failed to make the report"
                              : "the spacesan command is not beside the library");
    return status;
}
