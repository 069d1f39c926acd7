/* Runs the program, and accounts for every process that it started. */
#include "reports/supervisor/supervisor.h"

#include "core/base/clock.h"
#include "core/base/command_line.h"
#include "core/base/launcher.h"
#include "core/base/paths.h"
#include "core/base/programs.h"
#include "core/interface/record_format.h"
#include "reports/analysis/assemble.h"
#include "reports/analysis/load.h"
#include "reports/analysis/merger.h"
#include "reports/analysis/verdict.h"
#include "reports/formats/output.h"
#include "reports/model/report_types.h"
#include "reports/supervisor/child.h"
#include "reports/supervisor/descendants.h"
#include "reports/supervisor/run_folder.h"
#include "reports/support/fail.h"
#include "reports/support/pipes.h"
#include "reports/support/terminal.h"
#include "reports/symbols/sources.h"
#include "reports/wording/coverage.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long workers may take to follow their parent. A verdict is worth a longer wait. */
enum { PATIENCE_MILLISECONDS = 2000, PATIENCE_OF_GATE_MILLISECONDS = 5000 };

/* A run whose program has ended. */
struct run {
    struct destination to;
    struct child child;
    struct storage *storage;
    struct texts records; /* their paths */
    struct texts gaps;    /* sentences on what was not checked */
};

static void add_gaps(struct report *report, struct texts gaps)
{
    FOR_EACH(gap, gaps) {
        report_add_gap(report, *gap);
    }
}

/* The file carries the gaps of the run, since a merge sees only such files. */
static void write_own_file(const struct run *run, const struct report *report,
                           const struct output_path *output)
{
    if (same_text(output->path.bytes, option_path(output->option, run->to.settings)))
        return; /* that is the file of the whole run */
    struct report *copy = report_copy(report);
    add_gaps(copy, run->gaps);
    report_finish(copy, run->to.settings);
    output_file(run->to, copy, output->option, output->path.bytes);
    report_free(copy);
}

/* NULL if the record cannot be read. */
static struct report *read_process(struct run *run, const char *path)
{
    char *problem = NULL;
    struct document document = load_document(path, &problem);
    if (problem) {
        texts_add(run->storage, &run->gaps, "%s", problem);
        free(problem);
        return NULL;
    }
    struct report *report = load_as_report(document);
    FOR_EACH(output, document.outputs) {
        write_own_file(run, report, output);
    }
    return report;
}

static void name_stragglers(struct run *run)
{
    bool is_gate = options_ask_for_verdict(run->to.settings) || run->to.settings->json[0];
    struct texts names = descendants_await(run->storage, is_gate ? PATIENCE_OF_GATE_MILLISECONDS
                                                                 : PATIENCE_MILLISECONDS);
    FOR_EACH(name, names) {
        texts_add(run->storage, &run->gaps,
                  "process %s outlived the run, so what it does next is not checked", *name);
    }
}

static bool command_has_record(const struct run *run)
{
    FOR_EACH(path, run->records) {
        if (pid_of_record(*path) == run->child.pid)
            return true;
    }
    return false;
}

static void judge_ending(struct run *run)
{
    struct child child = run->child;
    bool has_record = command_has_record(run);
    int number = WIFSIGNALED(child.wait_status) ? WTERMSIG(child.wait_status) : 0;
    if (number == SIGKILL || (is_crash_signal(number) && !has_record))
        texts_add(run->storage, &run->gaps, "the program died of signal %d (%s) before its end",
                  number, strsignal(number));
    if (child.has_changed_user && !run->gaps.count && !has_record)
        texts_add(run->storage, &run->gaps, "process %d changed its user, so it was not checked",
                  child.pid);
}

/* The report of a process tree names the command that the user gave, and how that ended. */
static void describe_command(const struct run *run, struct report *report)
{
    char command[LONGEST_COMMAND];
    struct utsname machine;
    struct process *process = &report->process;
    command_line_write(run->child.arguments, command);
    process->pid = getpid();
    process->command = storage_text(report->storage, command);
    process->host = storage_text(report->storage, uname(&machine) == 0 ? machine.nodename : NULL);
    process->directory = path_of(report->storage, paths_directory());
    process->began = optional_of(run->to.run_start / 1000000);
    process->ended = optional_of((long long)(clock_read(CLOCK_REALTIME) / 1000000));
    if (WIFEXITED(run->child.wait_status))
        process->status = optional_of(WEXITSTATUS(run->child.wait_status));
    else
        process->signal = optional_of(WTERMSIG(run->child.wait_status));
}

static struct report *merge_processes(struct run *run)
{
    struct merger *merger = merger_begin();
    FOR_EACH(path, run->records) {
        struct report *report = read_process(run, *path);
        if (report && run->records.count == 1) {
            report_free(merger_end(merger, false));
            return report;
        }
        if (report)
            merger_add(merger, report);
    }
    struct report *report = merger_end(merger, false);
    report->failures = optional_of(report->failures.value);
    describe_command(run, report);
    return report;
}

/*
 * Each process writes the file that a pattern such as %r names. If none has used a GPU, the run
 * does, so that its rank is not missed and no earlier job's file stands for it.
 */
static void write_files_of_idle_run(const struct run *run, const struct report *report,
                                    const struct options *patterns)
{
    struct report *copy = report_copy(report);
    if (launcher_rank()) {
        copy->job->ranks = launcher_rank();
        APPEND(copy->storage, copy->job->launchers,
               (struct launcher){.id = or_empty(launcher_id()),
                                 .ranks = launcher_rank(),
                                 .size = (long long)launcher_size()});
    }
    FOR_EACH_OPTION(option) {
        char path[PATH_MAX];
        if (option->type == OPTION_REPORT && !*option_path(option, run->to.settings) &&
            *option_path(option, patterns) && paths_expand(option_path(option, patterns), path))
            output_file(run->to, copy, option, path);
    }
    report_free(copy);
}

static void void_earlier_reports(struct destination to, const struct options *patterns)
{
    FOR_EACH_OPTION(option) {
        char path[PATH_MAX];
        if (option->type == OPTION_REPORT && *option_path(option, patterns) &&
            paths_expand(option_path(option, patterns), path))
            output_placeholder(to, option, path);
    }
}

static struct report *gather(struct destination to, const struct options *patterns,
                             const char *folder, struct child child)
{
    struct run run = {.to = to, .child = child, .storage = storage_new()};
    run_folder_await(folder);
    name_stragglers(&run);
    run.records = run_folder_read(run.storage, folder, &run.gaps);
    judge_ending(&run);
    struct report *report = merge_processes(&run);
    if (child.wait_status && !command_has_record(&run))
        report->failures = optional_of(report_failures(report) + 1);
    add_gaps(report, run.gaps);
    report_finish(report, to.settings);
    if (!report_processes(report))
        write_files_of_idle_run(&run, report, patterns);
    storage_free(run.storage);
    return report;
}

/* A run within a run is one of its processes. Returns where its report is due, or NULL. */
static char *announce_to_outer_run(void)
{
    const char *folder = getenv(RUN_FOLDER_VARIABLE);
    char *path = folder ? format("%s/%lx.%d", folder, clock_read(CLOCK_REALTIME), getpid()) : NULL;
    if (path && close(open(path, O_WRONLY | O_CREAT, 0600)) == 0)
        return path;
    free(path);
    return NULL;
}

static long long agree_on_run_start(void)
{
    const char *inherited = getenv(RUN_START_VARIABLE);
    long long start =
        inherited ? strtoll(inherited, NULL, 10) : (long long)clock_read(CLOCK_REALTIME);
    char *text = format("%lld", start);
    setenv(RUN_START_VARIABLE, text, true);
    free(text);
    return start;
}

static int open_log(const char *pattern)
{
    char path[PATH_MAX];
    int log = -1;
    if (*pattern && paths_expand(pattern, path)) {
        paths_make_folders(path);
        log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
    }
    if (*pattern && log < 0)
        line(stderr, "==spacesan %d== cannot write to log_path '%s'; writing to stderr instead",
             getpid(), pattern);
    return log < 0 ? STDERR_FILENO : log;
}

static int conclude(struct destination to, const struct options *patterns, const char *folder,
                    struct child child, const char *path_in_outer_run)
{
    fill_standard_streams();
    to.text_file = open_log(to.settings->log_path);
    struct report *report = gather(to, patterns, folder, child);
    run_folder_remove(folder);
    if (path_in_outer_run && access(path_in_outer_run, F_OK) == 0)
        output_file((struct destination){to.settings, to.text_file}, report, output_json_option(),
                    path_in_outer_run);
    bool is_idle = !report_processes(report) && report->complete;
    bool is_silent =
        is_idle && (report_has_passed(report) || !options_ask_for_verdict(to.settings));
    if (is_idle)
        pipes_write(to.text_file,
                    "==spacesan== " NO_GPU_CALL
                    ", so nothing was checked; `spacesan doctor PROGRAM` may say why\n");
    int verdict = output_report(to, report, !is_silent);
    report_free(report);
    return verdict;
}

int supervisor_run(char **arguments, const struct options *settings, const struct options *patterns)
{
    char *path_in_outer_run = announce_to_outer_run(), *folder = run_folder_make();
    struct destination to = {
        .settings = settings, .run_start = agree_on_run_start(), .ends_run = true};
    sources_trust_records();
    char program[PATH_MAX];
    if (program_find(arguments[0], true, program))
        void_earlier_reports(to, patterns);
    struct child child = child_run(arguments, settings);
    int verdict = child.has_started ? conclude(to, patterns, folder, child, path_in_outer_run) : 0;
    if (!child.has_started) /* there is nothing to report */
        run_folder_remove(folder);
    free(path_in_outer_run);
    free(folder);
    return verdict && WIFEXITED(child.wait_status) ? verdict : child_end_alike(child.wait_status);
}
