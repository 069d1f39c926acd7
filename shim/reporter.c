/* To `spacesan run`, else to the command, else to a file, else to stderr: nothing is lost. */
#include "shim/reporter.h"

#include "core/clock.h"
#include "core/engine.h"
#include "core/job.h"
#include "core/log.h"
#include "core/options.h"
#include "core/paths.h"
#include "shim/command.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char run_folder[PATH_MAX];
static PER_PROCESS char run_file[PATH_MAX];

void reporter_set_up(void)
{
    const char *folder = getenv(RUN_FOLDER_VARIABLE);
    struct writer out = writer_open(run_folder, sizeof run_folder, WRITER_NO_FILE);
    writer_format(&out, "%s", folder ? folder : "");
}

/* An exec keeps the pid, hence the time. On another machine the folder is not there. */
void reporter_announce(void)
{
    if (!run_folder[0] || run_file[0] || job_keeps_raw_records())
        return;
    struct writer out = writer_open(run_file, sizeof run_file, WRITER_NO_FILE);
    writer_format(&out, "%s/%lx.%d", run_folder, clock_read(CLOCK_REALTIME), getpid());
    close(open(run_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
}

/* Whoever reads the path finds a whole record, or what was there before. */
static bool write_record(const char *path, const struct record_context *context)
{
    static char draft[PATH_MAX];
    struct writer out = writer_open(draft, sizeof draft, WRITER_NO_FILE);
    writer_format(&out, "%s~", path);
    int file =
        out.failed ? -1 : open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool is_written = file >= 0 && record_write(file, context);
    if (close(file) == 0 && is_written && rename(draft, path) == 0)
        return true;
    unlink(draft);
    return false;
}

static bool hand_to_run(struct ending ending)
{
    static char json[PATH_MAX], html[PATH_MAX];
    struct record_context context = {
        ending, .json_path = options.json[0] && paths_expand(options.json, json) ? json : NULL,
        .html_path = options.html[0] && paths_expand(options.html, html) ? html : NULL};
    reporter_announce();
    return run_file[0] && write_record(run_file, &context);
}

bool reporter_keep_record(struct ending ending)
{
    static char pattern[PATH_MAX], path[PATH_MAX];
    struct record_context context = {ending};
    struct writer out = writer_open(pattern, sizeof pattern, WRITER_NO_FILE);
    writer_format(&out, "%s.%%h.%%p.record", options.json[0] ? options.json : "spacesan");
    bool kept = paths_expand(pattern, path) && write_record(path, &context);
    if (ending.is_yet_to_come)
        return false;
    /* In a large job, the first rank speaks for all that have no error. */
    bool is_one_of_many = kept && options.symbolize == PART_AUTO && job_keeps_raw_records() &&
                          strcmp(job_rank(), "0") != 0;
    bool has_errors = record_log_summary(is_one_of_many);
    if (!kept) {
        log_line("cannot write %s; the raw record follows, and `spacesan report` reads it", path);
        record_write(STDERR_FILENO, &context);
    } else if (!is_one_of_many) {
        log_line("the raw record is in %s; `spacesan %s", path,
                 job_size() > 1 ? "merge` reads those of all ranks" : "report` reads it");
    }
    return has_errors || engine.incomplete;
}

bool reporter_deliver(struct ending ending)
{
    if (job_keeps_raw_records())
        return reporter_keep_record(ending);
    if (hand_to_run(ending))
        return false;
    int log = log_open();
    int status = command_report((struct request){
        command_stage_record(&(struct record_context){ending}), log, .writes_files = true});
    log_close(log);
    if (status != COMMAND_PASSED && status != COMMAND_FAILED_VERDICT)
        reporter_keep_record(ending);
    return status != COMMAND_PASSED;
}
