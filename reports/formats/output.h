/* Writes reports where they were asked for, or else to stderr: a report is never lost. */
#pragma once

#include "core/base/options.h"
#include "reports/model/changes.h"
#include "reports/model/report.h"

struct destination {
    const struct options *settings;
    int text_file;
    /*
     * In nanoseconds. A file that another process has written since then is left alone, and the
     * report goes beside it with the pid in its name. 0 replaces any file that is not protected.
     */
    long long run_start;
    /* The report covers a whole run, so it takes the file's name from that of one process. */
    bool ends_run;
};

/* Writes the format of this option. An empty path writes nothing. */
void output_file(struct destination to, const struct report *report, const struct option *output,
                 const char *path);
/*
 * Replaces a report from before the run by one that says that the run has not ended. Otherwise the
 * old one would pass for that of a run that is killed.
 */
void output_placeholder(struct destination to, const struct option *output, const char *path);
/* Writes each format that the settings ask for. Returns the exit status that the verdict gives. */
int output_report(struct destination to, const struct report *report, bool prints);
/* As text, and in the formats that the settings ask for. */
void output_changes(struct destination to, const struct report *new, const struct changes *changes);
/* The row of the option json. */
const struct option *output_json_option(void);
