/*
 * A record must not be lost, so it goes to the first of these that works: `spacesan run`, the
 * command, a file, stderr.
 */
#include "shim/delivery/reporter.h"

#include "core/base/clock.h"
#include "core/base/compiler.h"
#include "core/base/launcher.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/base/paths.h"
#include "core/base/writer.h"
#include "core/events/events.h"
#include "core/host/invocation.h"
#include "core/interface/process.h"
#include "core/interface/record_format.h"
#include "shim/delivery/command.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char run_folder[PATH_MAX];
static PER_PROCESS char run_file[PATH_MAX];
static PER_PROCESS bool has_delivered;

void reporter_set_up(void)
{
    const char *folder = getenv(RUN_FOLDER_VARIABLE);
    struct writer out = writer_open(run_folder, sizeof run_folder, WRITER_NO_FILE);
    writer_format(&out, "%s", folder ? folder : "");
}

bool reporter_is_supervised(void)
{
    return run_folder[0];
}

static bool name_gap(const char *subject, char path[PATH_MAX])
{
    struct writer out = writer_open(path, PATH_MAX, WRITER_NO_FILE);
    writer_format(&out, "%s/" GAP_PREFIX "%s.%d", run_folder, subject, getpid());
    return reporter_is_supervised() && !out.failed;
}

void reporter_leave_gap(const char *subject, const char *deed)
{
    char path[PATH_MAX], text[LONGEST_GAP];
    int program_errno = errno;
    int file = name_gap(subject, path) ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file >= 0) {
        struct writer out = writer_open(text, sizeof text, file);
        writer_format(&out, "process %d (%s) %s", getpid(), program_invocation_short_name, deed);
        writer_flush(&out);
        close(file);
    }
    errno = program_errno;
}

void reporter_withdraw_gap(const char *subject)
{
    char path[PATH_MAX];
    int program_errno = errno;
    if (name_gap(subject, path))
        unlink(path);
    errno = program_errno;
}

/* If the process is killed, only this link tells `spacesan run` what its command was. */
static void leave_name(void)
{
    static char path[PATH_MAX];
    struct writer out = writer_open(path, sizeof path, WRITER_NO_FILE);
    writer_format(&out, "%s/" NAME_PREFIX "%d", run_folder, getpid());
    int program_errno = errno;
    unlink(path); /* that of the program before an exec */
    (void)!symlink(invocation_command(), path);
    errno = program_errno;
}

/*
 * The file's name has the time, since an exec keeps the pid. A rank on another machine cannot
 * announce itself, as the folder is not there.
 */
void reporter_announce(void)
{
    launcher_take_rank();
    if (!reporter_is_supervised() || run_file[0])
        return;
    if (launcher_has_remote_ranks() && launcher_rank() && strcmp(launcher_rank(), "0") == 0)
        reporter_leave_gap(GAP_OF_REMOTE_RANKS, "belongs to a job with ranks on other machines");
    struct writer out = writer_open(run_file, sizeof run_file, WRITER_NO_FILE);
    writer_format(&out, "%s/%lx.%d", run_folder, clock_read(CLOCK_REALTIME), getpid());
    mknod(run_file, S_IFREG | 0600, 0); /* which works even with no descriptor to spare */
    leave_name();
}

/* Whoever reads the path finds a whole record, or what was there before. */
static bool write_record(const char *path, const struct record_context *context)
{
    static char draft[PATH_MAX];
    struct writer out = writer_open(draft, sizeof draft, WRITER_NO_FILE);
    writer_format(&out, "%s~", path);
    int file =
        out.failed ? -1 : open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool is_written = file >= 0 && run_record_write(file, context);
    if (close(file) == 0 && is_written && rename(draft, path) == 0)
        return true;
    unlink(draft);
    return false;
}

static bool has_report_file(void)
{
    FOR_EACH_OPTION(option) {
        if (option->type == OPTION_REPORT && *option_path(option, &options))
            return true;
    }
    return false;
}

static void keep_record(struct record_context context)
{
    static char pattern[PATH_MAX], path[PATH_MAX];
    bool is_beside_json = options.json[0] && strncmp(options.json, "/dev/", strlen("/dev/")) != 0;
    struct writer out = writer_open(pattern, sizeof pattern, WRITER_NO_FILE);
    writer_format(&out, "%s.%%h.%%p.record", is_beside_json ? options.json : "spacesan");
    bool has_path = paths_expand(pattern, path);
    if (has_path)
        paths_make_folders(path);
    bool kept = has_path && write_record(path, &context);
    if (context.ending.is_yet_to_come)
        return;
    /* In a large job, the first rank speaks for all that have no error. */
    bool is_one_of_many = kept && options.symbolize == FEATURE_AUTO &&
                          launcher_keeps_raw_records(&options) &&
                          strcmp(launcher_inherited_rank(), "0") != 0;
    run_summary_log(is_one_of_many);
    if (!kept) {
        log_line("cannot write %s; the raw record follows, and `spacesan report` reads it", path);
        int log = log_open();
        run_record_write(log, &context);
        log_close(log);
    } else if (!is_one_of_many) {
        log_line("the raw record is in %s; `spacesan %s", path,
                 launcher_size() > 1 ? "merge` reads those of all ranks" : "report` reads it");
    }
}

void reporter_keep_record(struct ending ending)
{
    keep_record((struct record_context){ending});
}

bool reporter_has_delivered(void)
{
    return has_delivered;
}

static int ask_command(struct ending ending, int log, bool only_for_verdict)
{
    int status = command_report((struct request){
        command_stage_record(&(struct record_context){ending}), log,
        .flag = only_for_verdict ? "--quiet" : NULL, .writes_files = !only_for_verdict});
    log_close(log);
    return status;
}

/* A verdict needs names, so with symbolize=0 and a gate the record is both kept and judged. */
bool reporter_deliver(struct ending ending)
{
    has_delivered = true;
    reporter_announce();
    struct record_context context = {.ending = ending, .names_outputs = true};
    struct record_context with_binaries = context;
    with_binaries.run_folder = run_folder;
    if (run_file[0] && write_record(run_file, &with_binaries)) {
        if (options.symbolize == FEATURE_OFF)
            keep_record(context);
        return false;
    }
    if (launcher_keeps_raw_records(&options)) {
        reporter_keep_record(ending);
        return options.error_exitcode && ask_command(ending, log_open(), true) != COMMAND_PASSED;
    }
    int log = log_open(), status = ask_command(ending, log, false);
    bool goes_nowhere = log < 0 && !has_report_file();
    if (goes_nowhere ? status != COMMAND_PASSED
                     : status != COMMAND_PASSED && status != COMMAND_FAILED_VERDICT)
        reporter_keep_record(ending);
    return status != COMMAND_PASSED;
}
