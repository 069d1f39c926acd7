/* spacesan merge: one report for the files of many ranks. */
#include "core/base/pattern.h"
#include "reports/analysis/assemble.h"
#include "reports/analysis/load.h"
#include "reports/analysis/merger.h"
#include "reports/commands/commands.h"
#include "reports/commands/flags.h"
#include "reports/formats/output.h"
#include "reports/support/fail.h"
#include "reports/support/index.h"
#include "reports/support/protection.h"

#include <dirent.h>
#include <stdlib.h>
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
    const struct options *settings;
    struct merger *merger;
    struct index files; /* by their real paths, since the operands may overlap */
    size_t merged;
    char *first_problem;
};

/* Whether `spacesan merge` wrote it. Unlike the report of a process tree, it has no pid. */
static bool is_merged(struct document document)
{
    return document.report && document.report->job && !document.report->process.pid;
}

/* With symbolize=0 and a gate, `spacesan run` leaves a report that holds the records beside it. */
static bool is_in_later_report(struct document document, const char *path)
{
    FOR_EACH(output, document.outputs) {
        if (output->option != output_json_option())
            continue;
        struct stat own, other;
        const char *report =
            storage_adopt(document.storage, format("%.*s%s", (int)(basename(path) - path), path,
                                                   basename(output->path.bytes)));
        return is_report_name(report) && stat(path, &own) == 0 && stat(report, &other) == 0 &&
               other.st_mtime >= own.st_mtime;
    }
    return false;
}

/* A folder may well hold the result of the last merge, which would count everything twice. */
static bool is_left_out(struct merging *merging, struct document document, const char *path)
{
    if (is_merged(document) && !report_has_passed(document.report) &&
        !is_same_file(path, merging->settings->json))
        merger_add_notice(merging->merger,
                          format("%s is left out, since it is a merged report", path));
    return is_merged(document) || is_in_later_report(document, path);
}

static bool is_repeated(struct merging *merging, const char *path)
{
    char *real_path = realpath(path, NULL);
    return real_path && !index_add(&merging->files, real_path);
}

static void add_file(struct merging *merging, const char *path, bool is_in_folder)
{
    enum { PROGRESS_STEP = 200 };
    char *problem = NULL;
    struct document document = load_document(path, &problem);
    if (problem) {
        if (!merging->first_problem)
            merging->first_problem = format("%s", problem);
        merger_add_gap(merging->merger, problem);
    } else if ((is_in_folder && is_left_out(merging, document, path)) ||
               is_repeated(merging, path)) {
        storage_free(document.storage);
    } else {
        protect_input(path);
        merger_add(merging->merger, load_as_report(document));
        if (++merging->merged % PROGRESS_STEP == 0 && isatty(STDERR_FILENO))
            fprintf(stderr, "merged %zu files\x1b[K\r", merging->merged);
    }
}

static void add_path(struct merging *merging, const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_input, versionsort);
    if (count < 0)
        add_file(merging, path, false);
    if (count == 0)
        merger_add_gap(merging->merger, format("there is no report in %s", path));
    for (int i = 0; i < count; i++) {
        char *file = format("%s/%s", path, entries[i]->d_name);
        add_file(merging, file, true);
        free(file);
        free(entries[i]);
    }
    free(entries);
}

/* Catches `merge --json ranks/?.json`, where the first rank's file would become the output. */
static bool is_report_of_process(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    char *problem = NULL;
    struct document document = load_document(path, &problem);
    bool is_of_process = !problem && !is_merged(document);
    if (!problem)
        storage_free(document.storage);
    free(problem);
    return is_of_process;
}

int subcommand_merge(int count, char **arguments)
{
    const struct syntax syntax = {.usage = usage,
                                  .options = WORDS(VERDICT_FLAGS, LAYOUT_FLAGS, "gen_suppressions"),
                                  .takes_reports = true};
    const struct command_line command = flags_read(count, arguments, syntax);
    const struct options *settings = &command.settings;
    flags_protect_operands(&command);
    protection_check(settings);
    struct merging merging = {.settings = settings, .merger = merger_begin()};
    for (int i = 0; i < command.operand_count; i++)
        add_path(&merging, command.operands[i]);
    index_clear(&merging.files);
    if (!merging.merged)
        fail("%s", merging.first_problem ? merging.first_problem
                                         : "there is nothing to merge; see spacesan merge --help");
    if (is_report_of_process(settings->json))
        protect_input(settings->json);
    protection_check(settings); /* again, for the files that were found in folders */
    if (isatty(STDERR_FILENO))
        fputs("\x1b[K", stderr);
    struct report *report = merger_end(merging.merger, true);
    report_finish(report, settings);
    int status = output_report((struct destination){settings, STDOUT_FILENO}, report, true);
    report_free(report);
    free(merging.first_problem);
    return status;
}
