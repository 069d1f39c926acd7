/* Finds the command and runs it. If that fails, keeps the record so that nothing is lost. */
#include "shim/reporter.h"

#include "core/engine.h"
#include "core/log.h"
#include "core/options.h"
#include "core/paths.h"
#include "shim/lookup.h"
#include "shim/spawn.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define RUN_START_VARIABLE "SPACESAN_RUN_START"

enum { TIME_LIMIT_SECONDS = 120 };

static char library_folder[PATH_MAX];
static uint64_t run_start;

/* Processes that share one output path tell a sibling's file from an old one by this time. */
static void agree_on_run_start(void)
{
    const char *inherited = getenv(RUN_START_VARIABLE);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    run_start = inherited ? strtoull(inherited, NULL, 10) : now.tv_sec * 1000000000UL + now.tv_nsec;
    if (inherited || !options.json[0] || strstr(options.json, "%p"))
        return;
    char text[24];
    struct writer out = writer_open(text, sizeof text, WRITER_NO_FILE);
    writer_format(&out, "%lu", run_start);
    /* bash has a setenv of its own, which does not work before its main. */
    __typeof__(setenv) *libc_setenv = lookup_real(RTLD_NEXT, "setenv");
    libc_setenv(RUN_START_VARIABLE, text, true);
}

void reporter_set_up(void)
{
    Dl_info info;
    if (dladdr(library_folder, &info) && realpath(info.dli_fname, library_folder))
        *strrchr(library_folder, '/') = '\0';
    agree_on_run_start();
}

static const char *find_command(void)
{
    static const char *const folders[] = {".", LIBRARY_TO_COMMAND};
    static char path[PATH_MAX];
    for (size_t i = 0; i < LENGTH(folders); i++) {
        struct writer out = writer_open(path, sizeof path, WRITER_NO_FILE);
        writer_format(&out, "%s/%s/spacesan/", library_folder, folders[i]);
        bool is_folder = access(path, F_OK) == 0;
        path[out.length - 1] = '\0';
        if (!is_folder && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

/* Never LD_PRELOAD, and nothing else that was meant for the program. */
static const char *const *command_environment(void)
{
    static const char *const wanted[] = {"LD_LIBRARY_PATH="};
    static const char *environment[LENGTH(wanted) + 1];
    size_t count = 0;
    for (size_t i = 0; i < LENGTH(wanted); i++)
        for (char **entry = environ; entry && *entry && count <= i; entry++)
            if (strncmp(*entry, wanted[i], strlen(wanted[i])) == 0)
                environment[count++] = *entry;
    environment[count] = NULL;
    return environment;
}

/* If the program has closed a standard stream, a new descriptor would take its place. */
static int open_scratch_file(void)
{
    int low = memfd_create("spacesan", MFD_CLOEXEC);
    int file = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
    return file;
}

static bool run_command(const char *command, const struct record_context *context)
{
    static char json[PATH_MAX];
    const char *arguments[] = {command, "report", "-", "--json", json, NULL};
    if (!options.json[0]) {
        arguments[3] = NULL;
    } else if (!paths_expand(options.json, json)) {
        log_line("the json path is too long; writing to stderr instead");
        arguments[4] = "/dev/stderr";
    }
    struct spawn spawn = {arguments, command_environment(), open_scratch_file(), log_open(),
                          TIME_LIMIT_SECONDS};
    bool done = record_write(spawn.input, context) && lseek(spawn.input, 0, SEEK_SET) == 0 &&
                spawn_and_wait(&spawn) == 0;
    close(spawn.input);
    log_close(spawn.output);
    return done;
}

static void keep_record(const struct record_context *context)
{
    static char pattern[PATH_MAX], path[PATH_MAX];
    struct writer out = writer_open(pattern, sizeof pattern, WRITER_NO_FILE);
    writer_format(&out, "%s.%%h.%%p.record", options.json[0] ? options.json : "spacesan");
    int file = -1;
    if (paths_expand(pattern, path))
        file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool kept = file >= 0 && record_write(file, context);
    close(file);
    record_log_summary();
    if (kept) {
        log_line("the raw record is in %s; `spacesan report` reads it", path);
        return;
    }
    log_line("cannot write %s; the raw record follows, and `spacesan report` reads it", path);
    record_write(STDERR_FILENO, context);
}

void reporter_deliver(struct ending ending)
{
    struct record_context context = {ending, run_start};
    if (options.symbolize) {
        const char *command = find_command();
        if (command && run_command(command, &context))
            return;
        log_line(command ? "the spacesan command failed to make the report"
                         : "the spacesan command is not beside the library");
    }
    keep_record(&context);
}
