/* spacesan merge: one report for the files of many ranks. */
#include "core/base/options.h"
#include "core/base/pattern.h"
#include "reports/analysis/assemble.h"
#include "reports/analysis/job.h"
#include "reports/analysis/load.h"
#include "reports/analysis/verdict.h"
#include "reports/commands/commands.h"
#include "reports/commands/flags.h"
#include "reports/formats/output.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/support/protection.h"
#include "reports/symbols/rules.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "Usage: spacesan merge [FLAG]... FILE|FOLDER...\n"
    "Merges raw records and JSON reports. A folder stands for its *.record and *.json files.\n\n";

static bool is_report_name(const char *name)
{
    return pattern_matches(".json$", name);
}

static int is_input(const struct dirent *entry)
{
    return pattern_matches(".record$", entry->d_name) || is_report_name(entry->d_name);
}

struct merging {
    struct job *job;
    size_t merged;
    char *first_problem;
};

/* Unlike the report of a process tree, it has no process of its own. */
static bool is_merged(const json_t *document)
{
    return has(document, "job") && !number_of(json_object_get(document, "process"), "pid");
}

/* With symbolize=0 and a gate, `spacesan run` leaves a report that holds the records beside it. */
static bool is_in_later_report(const json_t *record, const char *path)
{
    struct stat own, other;
    char *report = format("%.*s%s", (int)(basename(path) - path), path,
                          basename(text_of(record, "json_path")));
    bool is_in = has(record, "json_path") && is_report_name(report) && stat(path, &own) == 0 &&
                 stat(report, &other) == 0 && other.st_mtime >= own.st_mtime;
    free(report);
    return is_in;
}

/* A folder may well hold the result of the last merge, which would count everything twice. */
static void add_file(struct merging *merging, const char *path, bool is_in_folder)
{
    enum { PROGRESS_STEP = 200 };
    char *problem = NULL;
    json_t *document = load_document(path, &problem);
    if (is_in_folder && is_merged(document) && !verdict_passed(document) &&
        !is_same_file(path, options.json))
        job_add_notice(merging->job, format("%s is left out, since it is a merged report", path));
    if (is_in_folder && (is_merged(document) || is_in_later_report(document, path))) {
        json_decref(document);
    } else if (document) {
        protect_input(path);
        launcher_add(merging->job, load_as_report(document));
        if (++merging->merged % PROGRESS_STEP == 0 && isatty(STDERR_FILENO))
            fprintf(stderr, "merged %zu files\x1b[K\r", merging->merged);
    }
    if (problem && !merging->first_problem)
        merging->first_problem = format("%s", problem);
    if (problem)
        job_add_gap(merging->job, problem);
}

static void add_path(struct merging *merging, const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_input, versionsort);
    if (count < 0)
        add_file(merging, path, false);
    if (count == 0)
        job_add_gap(merging->job, format("there is no report in %s", path));
    for (int i = 0; i < count; i++) {
        char *file = format("%s/%s", path, entries[i]->d_name);
        add_file(merging, file, true);
        free(file);
        free(entries[i]);
    }
    free(entries);
}

/* As in `merge --json ranks/?.json`, where the first rank's file would be taken for the output. */
static bool is_report_of_process(const char *path)
{
    struct stat status;
    char *problem = NULL;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    json_t *document = is_file ? load_document(path, &problem) : NULL;
    bool is_of_process = document && !is_merged(document);
    json_decref(document);
    free(problem);
    return is_of_process;
}

int command_merge(int count, char **arguments)
{
    count = flags_read(count, arguments,
                       (struct syntax){usage, KEYS(OUTPUT_FLAGS), &(struct own_flag){NULL}});
    struct merging merging = {launcher_begin()};
    for (int i = 0; i < count; i++)
        add_path(&merging, arguments[i]);
    if (!merging.merged)
        fail("%s", merging.first_problem ? merging.first_problem
                                         : "there is nothing to merge; see spacesan merge --help");
    if (is_report_of_process(options.json))
        protect_input(options.json);
    protection_check();
    if (isatty(STDERR_FILENO))
        fputs("\x1b[K", stderr);
    json_t *report = launcher_end(merging.job, true);
    report_finish(report);
    int status = output_report(report, 0, true);
    json_decref(report);
    free(merging.first_problem);
    return status;
}
