/* spacesan merge: one report for the files of many ranks. */
#include "reports/build.h"
#include "reports/commands.h"
#include "reports/fail.h"
#include "reports/fields.h"
#include "reports/flags.h"
#include "reports/job.h"
#include "reports/load.h"
#include "reports/output.h"
#include "reports/patterns.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: spacesan merge [FLAG]... FILE|FOLDER...\n"
    "Merges raw records and JSON reports. A folder stands for its *.record and *.json files.\n\n";

static int is_input(const struct dirent *entry)
{
    return pattern_matches(".record$", entry->d_name) || pattern_matches(".json$", entry->d_name);
}

struct merging {
    struct job *job;
    size_t merged;
    char *first_problem;
};

/* A folder may well hold the result of the last merge. */
static void add_file(struct merging *merging, const char *path, bool is_in_folder)
{
    enum { PROGRESS_STEP = 200 };
    char *problem = NULL;
    json_t *document = load_document(path, &problem);
    if (has(document, "job")) {
        problem =
            is_in_folder ? NULL : format("%s is merged already; give the files of the ranks", path);
        json_decref(document);
    } else if (document) {
        job_add(merging->job, load_as_report(document));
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
    for (int i = 0; i < count; i++) {
        char *file = format("%s/%s", path, entries[i]->d_name);
        add_file(merging, file, true);
        free(file);
        free(entries[i]);
    }
    free(entries);
}

int command_merge(int count, char **arguments)
{
    count = flags_read(count, arguments,
                       (struct syntax){usage, KEYS(OUTPUT_FLAGS), &(struct own_flag){NULL}});
    struct merging merging = {job_begin()};
    for (int i = 0; i < count; i++)
        add_path(&merging, arguments[i]);
    if (!merging.merged)
        fail("%s", merging.first_problem ? merging.first_problem
                                         : "there is nothing to merge; see spacesan merge --help");
    if (isatty(STDERR_FILENO))
        fputs("\x1b[K", stderr);
    json_t *report = job_end(merging.job, true);
    report_finish(report);
    int status = output_report(report, 0, true);
    json_decref(report);
    free(merging.first_problem);
    return status;
}
