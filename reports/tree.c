/* Each process that uses a GPU makes an empty file in a folder of ours, and at its end fills it. */
#include "reports/tree.h"

#include "core/clock.h"
#include "core/log.h"
#include "core/options.h"
#include "core/paths.h"
#include "core/record.h"
#include "reports/build.h"
#include "reports/child.h"
#include "reports/fail.h"
#include "reports/fields.h"
#include "reports/files.h"
#include "reports/html.h"
#include "reports/job.h"
#include "reports/load.h"
#include "reports/output.h"
#include "reports/verdict.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 5000 };

static json_int_t run_start;

static int is_record(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && !strchr(entry->d_name, '~');
}

static int pid_in(const char *path)
{
    return strrchr(path, '.') ? (int)strtol(strrchr(path, '.') + 1, NULL, 10) : 0;
}

/* Workers may take a moment to follow their parent. */
static bool await_record(const char *path)
{
    static int waited;
    struct stat status = {0};
    while (stat(path, &status) == 0 && !status.st_size && kill(pid_in(path), 0) == 0 &&
           waited++ < PATIENCE_MILLISECONDS)
        usleep(1000);
    return stat(path, &status) == 0 && status.st_size;
}

static void expand(char *pattern)
{
    char path[PATH_MAX];
    if (*pattern)
        snprintf(pattern, PATH_MAX, "%s", paths_expand(pattern, path) ? path : "/dev/stderr");
}

/* A path that tells processes apart is left to them. */
static void expand_if_shared(char *pattern)
{
    if (strstr(pattern, "%p") || strstr(pattern, "%r") || strstr(pattern, "%q"))
        *pattern = '\0';
    expand(pattern);
}

static void write_own_file(const json_t *report, renderer *render, const char *path,
                           const char *shared)
{
    if (!*path || strcmp(path, shared) == 0)
        return;
    json_t *copy = json_deep_copy(report);
    report_finish(copy);
    output_file(copy, render, path, run_start);
    json_decref(copy);
}

static json_t *read_process(const char *path, struct job *job)
{
    char *problem = NULL;
    json_t *record = await_record(path) ? load_document(path, &problem) : NULL;
    if (!record) {
        job_add_gap(job, problem ? problem
                                 : format("process %d used a GPU and left no report: it was "
                                          "killed, called exec, or is still running",
                                          pid_in(path)));
        return NULL;
    }
    json_t *report = report_build(record);
    write_own_file(report, json_render, text_of(record, "json_path"), options.json);
    write_own_file(report, html_render, text_of(record, "html_path"), options.html);
    json_decref(record);
    return report;
}

/* Empties and removes the folder, so that a process that is still to end reports for itself. */
static json_t *gather(const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_record, alphasort);
    struct job *job = job_begin();
    json_t *only = NULL;
    if (count < 0)
        job_add_gap(job, format("the records in %s are lost: %s", folder, strerror(errno)));
    for (int i = 0; i < count; i++) {
        char *path = format("%s/%s", folder, entries[i]->d_name);
        json_t *report = read_process(path, job);
        if (count == 1)
            only = report;
        else if (report)
            job_add(job, report);
        unlink(path);
        free(path);
        free(entries[i]);
    }
    free(entries);
    rmdir(folder);
    json_t *merged = job_end(job, false);
    set_number(json_object_get(merged, "process"), "pid", getpid());
    if (!only)
        return merged;
    json_decref(merged);
    return only;
}

static char *make_folder(void)
{
    const char *chosen = getenv("TMPDIR");
    char *pattern = format("%s/spacesan.XXXXXX", chosen && *chosen ? chosen : P_tmpdir);
    char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (!folder)
        fail("cannot make a folder like %s: %s; set TMPDIR", pattern, strerror(errno));
    free(pattern);
    return folder;
}

int tree_run(char **arguments)
{
    char *folder = make_folder();
    const char *inherited = getenv(RUN_START_VARIABLE);
    run_start = inherited ? strtoll(inherited, NULL, 10) : (json_int_t)clock_read(CLOCK_REALTIME);
    char *start = format("%lld", run_start);
    setenv(RUN_START_VARIABLE, start, true);
    setenv(RUN_FOLDER_VARIABLE, folder, true);
    int wait_status = child_run(arguments);

    fill_standard_streams();
    dup2(log_open(), STDOUT_FILENO);
    expand_if_shared(options.json);
    expand_if_shared(options.html);
    expand(options.suppressions);
    expand(options.gen_suppressions);
    json_t *report = gather(folder);
    report_finish(report);
    bool is_silent = has(report, "job") &&
                     !number_of(json_object_get(report, "job"), "processes") &&
                     verdict_passed(report);
    int verdict = output_report(report, run_start, !is_silent);
    json_decref(report);
    free(start);
    free(folder);
    return verdict && WIFEXITED(wait_status) ? verdict : child_end_alike(wait_status);
}
