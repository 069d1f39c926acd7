/* Sends a report to each output. Text is made whole first, so that processes do not mix. */
#include "reports/formats/output.h"

#include "reports/analysis/assemble.h"
#include "reports/formats/formats.h"
#include "reports/formats/text.h"
#include "reports/formats/text_changes.h"
#include "reports/support/fail.h"
#include "reports/support/files.h"
#include "reports/support/pipes.h"
#include "reports/support/protection.h"
#include "reports/support/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct option *output_json_option(void)
{
    return options_find("json", strlen("json"), options_keep_quiet);
}

/* Frees the message. */
static void say(int file, char *message)
{
    pipes_write(file, message);
    free(message);
}

static void fall_back(const char *where, int cause, const char *text)
{
    if (cause != EPIPE) /* the reader has seen enough */
        say(STDERR_FILENO, format("spacesan: cannot write %s: %s; the report follows\n%s", where,
                                  strerror(cause), text));
}

/* Frees the text. */
static void print(int file, char *text)
{
    if (!pipes_write(file, text))
        fall_back("the text report", errno, text);
    free(text);
}

struct rendering {
    const struct option *output;
    struct showing showing;
};

static void render(const void *source, FILE *out)
{
    const struct rendering *rendering = source;
    terminal_choose_colour(-1); /* some formats quote the text report */
    format_renderer(rendering->output)(rendering->showing, out);
}

static void store(struct destination to, const struct process *author, const struct option *output,
                  const char *path, struct showing showing)
{
    struct writing writing = {.content = {render, &(struct rendering){output, showing}},
                              .run_start = to.run_start,
                              .pid = author->pid,
                              .snapshots = to.settings->snapshots,
                              .ends_run = to.ends_run,
                              .adds_lines = output->type == OPTION_LINES};
    char *target = format("%s", path);
    const char *what = protection_of(path, output, to.settings);
    enum claim claim = what ? CLAIM_TAKEN : files_claim(target, writing);
    while (claim == CLAIM_TAKEN) { /* more than once if another machine has the same pid */
        char *beside = files_numbered(target, author->pid);
        free(target);
        target = beside;
        claim =
            protection_of(target, output, to.settings) ? CLAIM_TAKEN : files_claim(target, writing);
    }
    if (claim == CLAIM_FAILED) {
        int cause = errno;
        char *text = files_text_of(writing.content);
        fall_back(target, cause, text);
        free(text);
    } else if (what && !author->running) {
        say(to.text_file, format("==spacesan %lld== %s is %s; the output is in %s\n", author->pid,
                                 path, what, target));
    } else if (strcmp(target, path) != 0 && !author->running) {
        say(to.text_file,
            format("==spacesan %lld== another process has written %s; this one wrote %s\n",
                   author->pid, path, target));
    }
    free(target);
}

void output_file(struct destination to, const struct report *report, const struct option *output,
                 const char *path)
{
    if (*path)
        store(to, &report->process, output, path,
              (struct showing){.report = report, .settings = to.settings});
}

void output_placeholder(struct destination to, const struct option *output, const char *path)
{
    if (!*path || protection_of(path, output, to.settings))
        return;
    struct report *report = report_new(storage_new());
    report->process.running = true;
    report_add_gap(report, "the run had not reached its end");
    report_finish(report, &(struct options){0});
    struct rendering rendering = {output, {.report = report, .settings = to.settings}};
    struct writing writing = {
        .content = {render, &rendering}, .run_start = to.run_start, .is_placeholder = true};
    if (files_claim(path, writing) == CLAIM_FAILED)
        say(STDERR_FILENO, format("spacesan: cannot mark %s as unfinished: %s; it still holds the "
                                  "report of an earlier run\n",
                                  path, strerror(errno)));
    report_free(report);
}

/* What reads an output from standard output must get nothing else. */
static int file_for_text(struct destination to)
{
    FOR_EACH_OPTION(option) {
        const char *path = option_is_output(option) ? option_path(option, to.settings) : "";
        if (to.text_file == STDOUT_FILENO && *path && files_descriptor(path) == STDOUT_FILENO)
            return STDERR_FILENO;
    }
    return to.text_file;
}

int output_report(struct destination to, const struct report *report, bool prints)
{
    to.text_file = file_for_text(to);
    /* Lines are never taken back, so a process adds its own only when it has ended. */
    bool adds_lines = !report->process.running || !to.run_start;
    FOR_EACH_OPTION(option) {
        if (option->type == OPTION_REPORT || (option->type == OPTION_LINES && adds_lines))
            output_file(to, report, option, option_path(option, to.settings));
    }
    if (prints) {
        struct text_stream text;
        terminal_choose_colour(to.text_file);
        text_render(report, to.settings, text_stream_open(&text));
        print(to.text_file, text_stream_close(&text));
    }
    return report_has_passed(report) ? 0 : (int)to.settings->error_exitcode;
}

void output_changes(struct destination to, const struct report *new, const struct changes *changes)
{
    struct showing showing = {.report = new, .changes = changes, .settings = to.settings};
    to.text_file = file_for_text(to);
    FOR_EACH_OPTION(option) {
        const char *path = option->type == OPTION_REPORT ? option_path(option, to.settings) : "";
        if (*path)
            store(to, &(struct process){0}, option, path, showing);
    }
    struct text_stream text;
    terminal_choose_colour(to.text_file);
    text_render_changes(changes, text_stream_open(&text));
    print(to.text_file, text_stream_close(&text));
}
