/* Runs the program, and accounts for every process that it started. */
#include "reports/supervisor/supervisor.h"

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/interface/record_format.h"
#include "reports/analysis/assemble.h"
#include "reports/analysis/job.h"
#include "reports/analysis/load.h"
#include "reports/analysis/verdict.h"
#include "reports/formats/html/html.h"
#include "reports/formats/output.h"
#include "reports/supervisor/child.h"
#include "reports/supervisor/descendants.h"
#include "reports/supervisor/run_folder.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/support/pipes.h"
#include "reports/symbols/sources.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long workers may take to follow their parent. A verdict is worth a longer wait. */
enum { PATIENCE_MILLISECONDS = 2000, PATIENCE_OF_GATE_MILLISECONDS = 5000 };

static json_int_t run_start;

static void add_gaps(json_t *report, const json_t *gaps)
{
    FOR_EACH(gap, gaps) {
        report_add_gap(report, string_of(gap));
    }
}

/* The file carries the gaps of the run, since a merge sees only such files. Frees the path. */
static void write_own_file(const json_t *report, const json_t *gaps, renderer *render, char *path,
                           const char *shared)
{
    if (*path && strcmp(path, shared) != 0) {
        json_t *copy = json_deep_copy(report);
        add_gaps(copy, gaps);
        report_finish(copy);
        output_file(copy, render, path, run_start);
        json_decref(copy);
    }
    free(path);
}

static json_t *read_process(const char *path, json_t *gaps)
{
    char *problem = NULL;
    json_t *record = load_document(path, &problem);
    if (!record) {
        append_text(gaps, "%s", problem);
        free(problem);
        return NULL;
    }
    json_t *report = load_as_report(json_incref(record));
    write_own_file(report, gaps, json_render, path_of(record, "json_path"), options.json);
    write_own_file(report, gaps, html_render, path_of(record, "html_path"), options.html);
    json_decref(record);
    return report;
}

static void name_stragglers(json_t *gaps)
{
    json_t *names = descendants_await(options_ask_for_verdict(&options) || options.json[0]
                                          ? PATIENCE_OF_GATE_MILLISECONDS
                                          : PATIENCE_MILLISECONDS);
    FOR_EACH(name, names) {
        append_text(gaps, "process %s outlived the run, so what it does next is not checked",
                    string_of(name));
    }
    json_decref(names);
}

static void judge_ending(struct child child, const json_t *records, json_t *gaps)
{
    bool has_record = false;
    FOR_EACH(path, records) {
        has_record |= pid_of_record(string_of(path)) == child.pid;
    }
    int number = WIFSIGNALED(child.wait_status) ? WTERMSIG(child.wait_status) : 0;
    if (number == SIGKILL || (is_crash_signal(number) && !has_record))
        append_text(gaps, "the program died of signal %d (%s) before its end", number,
                    strsignal(number));
    if (child.has_changed_user && !json_array_size(gaps) && !has_record)
        append_text(gaps, "process %d changed its user, so it was not checked", child.pid);
}

static json_t *fold(const json_t *records, json_t *gaps, int wait_status)
{
    struct job *job = launcher_begin();
    FOR_EACH(path, records) {
        json_t *report = read_process(string_of(path), gaps);
        if (report && json_array_size(records) == 1) {
            json_decref(launcher_end(job, false));
            return report;
        }
        if (report)
            launcher_add(job, report);
    }
    json_t *report = launcher_end(job, false), *process = json_object_get(report, "process");
    set_number(process, "pid", getpid());
    if (WIFEXITED(wait_status))
        set_number(process, "status", WEXITSTATUS(wait_status));
    else
        set_number(process, "signal", WTERMSIG(wait_status));
    return report;
}

static json_t *gather(const char *folder, struct child child)
{
    json_t *gaps = json_array();
    run_folder_await(folder);
    name_stragglers(gaps);
    json_t *records = run_folder_read(folder, gaps);
    judge_ending(child, records, gaps);
    json_t *report = fold(records, gaps, child.wait_status);
    add_gaps(report, gaps);
    report_finish(report);
    json_decref(records);
    json_decref(gaps);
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

static void agree_on_run_start(void)
{
    const char *inherited = getenv(RUN_START_VARIABLE);
    run_start = inherited ? strtoll(inherited, NULL, 10) : (json_int_t)clock_read(CLOCK_REALTIME);
    char *start = format("%lld", run_start);
    setenv(RUN_START_VARIABLE, start, true);
    free(start);
}

static int conclude(const char *folder, struct child child, const char *path_in_outer_run)
{
    fill_standard_streams();
    int log = options.log_path[0] ? log_open() : -1;
    output_begin_final(log < 0 ? STDERR_FILENO : log);
    json_t *report = gather(folder, child);
    run_folder_remove(folder);
    if (path_in_outer_run && access(path_in_outer_run, F_OK) == 0)
        output_file(report, json_render, path_in_outer_run, 0);
    bool is_silent = has(report, "job") &&
                     !number_of(json_object_get(report, "job"), "processes") &&
                     (verdict_passed(report) || !options_ask_for_verdict(&options));
    int verdict = output_report(report, run_start, !is_silent);
    json_decref(report);
    return verdict;
}

int tree_run(char **arguments)
{
    char *path_in_outer_run = announce_to_outer_run(), *folder = run_folder_make();
    agree_on_run_start();
    sources_trust_records();
    struct child child = child_run(arguments);
    int verdict = child.has_started ? conclude(folder, child, path_in_outer_run) : 0;
    if (!child.has_started) /* there is nothing to report, and no file is touched */
        run_folder_remove(folder);
    free(path_in_outer_run);
    free(folder);
    return verdict && WIFEXITED(child.wait_status) ? verdict : child_end_alike(child.wait_status);
}
