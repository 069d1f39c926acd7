/* Renders whole reports first, so that those of several processes do not interleave. */
#include "reports/output.h"

#include "core/options.h"
#include "reports/fail.h"
#include "reports/fields.h"
#include "reports/files.h"
#include "reports/html.h"
#include "reports/suppressions.h"
#include "reports/terminal.h"
#include "reports/text.h"
#include "reports/verdict.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static char *rendered(const json_t *report, renderer *render)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));
    render(report, out);
    fclose(out);
    return text;
}

static void fall_back(const char *where, const char *text)
{
    fprintf(stderr, "spacesan: cannot write %s: %s; the report follows\n", where, strerror(errno));
    files_write_lines(STDERR_FILENO, text);
}

void output_text(const json_t *report, renderer *render)
{
    terminal_choose_colour(STDOUT_FILENO);
    char *text = rendered(report, render);
    if (!files_write_lines(STDOUT_FILENO, text) && errno != EPIPE)
        fall_back("the text report", text);
    free(text);
}

void json_render(const json_t *report, FILE *out)
{
    json_dumpf(report, out, JSON_INDENT(1));
    fputc('\n', out);
}

/* out.json becomes out.4121.json. */
static char *path_with_number(const char *path, json_int_t number)
{
    const char *dot = strrchr(basename(path), '.');
    int stem = (int)(dot ? (size_t)(dot - path) : strlen(path));
    return format("%.*s.%lld%s", stem, path, number, path + stem);
}

void output_file(const json_t *report, renderer *render, const char *path, json_int_t run_start)
{
    if (!*path)
        return;
    const json_t *process = json_object_get(report, "process");
    json_int_t pid = number_of(process, "pid");
    char *text = rendered(report, render), *target = format("%s", path);
    struct writing writing = {text, run_start, pid, has(process, "running")};
    enum claim claim = files_claim(target, writing);
    while (claim == CLAIM_TAKEN) { /* more than once if another machine has the same pid */
        char *beside = path_with_number(target, pid);
        free(target);
        target = beside;
        claim = files_claim(target, writing);
    }
    if (claim == CLAIM_FAILED)
        fall_back(target, text);
    else if (strcmp(target, path) != 0 && !writing.is_snapshot)
        dprintf(STDOUT_FILENO,
                "==spacesan %lld== another process has written %s; this one wrote %s\n", pid, path,
                target);
    free(target);
    free(text);
}

int output_report(const json_t *report, json_int_t run_start, bool prints)
{
    output_file(report, json_render, options.json, run_start);
    output_file(report, html_render, options.html, run_start);
    if (!has(json_object_get(report, "process"), "running") || !run_start)
        output_file(report, suppressions_generate, options.gen_suppressions, run_start);
    if (prints)
        output_text(report, text_render);
    return verdict_passed(report) ? 0 : (int)options.error_exitcode;
}
