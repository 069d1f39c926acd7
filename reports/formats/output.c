/* Renders whole reports first, so that those of several processes do not interleave. */
#include "reports/formats/output.h"

#include "core/base/options.h"
#include "reports/analysis/suppressions.h"
#include "reports/analysis/verdict.h"
#include "reports/formats/html/html.h"
#include "reports/formats/text.h"
#include "reports/support/fail.h"
#include "reports/support/files.h"
#include "reports/support/json.h"
#include "reports/support/pipes.h"
#include "reports/support/protection.h"
#include "reports/support/terminal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static int text_file = STDOUT_FILENO;
static bool ends_run;

void output_begin_final(int log)
{
    text_file = log;
    ends_run = true;
}

struct buffer {
    char *text;
    size_t length, capacity;
};

/* A stream from open_memstream would drop text in silence when memory runs out. */
static ssize_t add_to_buffer(void *cookie, const char *bytes, size_t size)
{
    struct buffer *buffer = cookie;
    if (buffer->length + size >= buffer->capacity) {
        buffer->capacity = (buffer->length + size) * 3 / 2 + 1;
        buffer->text = must(realloc(buffer->text, buffer->capacity));
    }
    *(char *)mempcpy(buffer->text + buffer->length, bytes, size) = '\0';
    buffer->length += size;
    return (ssize_t)size;
}

static char *rendered(const json_t *report, renderer *render)
{
    struct buffer buffer = {must(calloc(1, 1)), 0, 1};
    FILE *out = must(fopencookie(&buffer, "w", (cookie_io_functions_t){.write = add_to_buffer}));
    render(report, out);
    fclose(out);
    return buffer.text;
}

/* Takes the message over. */
static void say(int file, char *message)
{
    pipes_write(file, message);
    free(message);
}

static void fall_back(const char *where, const char *text)
{
    if (errno != EPIPE) /* the reader has seen enough */
        say(STDERR_FILENO, format("spacesan: cannot write %s: %s; the report follows\n%s", where,
                                  strerror(errno), text));
}

void output_text(const json_t *report, renderer *render)
{
    terminal_choose_colour(text_file);
    char *text = rendered(report, render);
    if (!pipes_write(text_file, text))
        fall_back("the text report", text);
    free(text);
}

void json_render(const json_t *report, FILE *out)
{
    if (json_dumpf(report, out, JSON_INDENT(1)) != 0)
        fail("the report holds text that JSON cannot");
    fputc('\n', out);
}

void output_file(const json_t *report, renderer *render, const char *path, json_int_t run_start)
{
    if (!*path)
        return;
    const json_t *process = json_object_get(report, "process");
    json_int_t pid = number_of(process, "pid");
    enum output_kind kind = render == json_render   ? OUTPUT_JSON
                            : render == html_render ? OUTPUT_PAGE
                                                    : OUTPUT_LINES;
    char *text = rendered(report, render), *target = format("%s", path);
    struct writing writing = {text,     run_start,           pid, has(process, "running"),
                              ends_run, kind == OUTPUT_LINES};
    const char *what = protection_of(path, kind);
    enum claim claim = what ? CLAIM_TAKEN : files_claim(target, writing);
    while (claim == CLAIM_TAKEN) { /* more than once if another machine has the same pid */
        char *beside = files_numbered(target, pid);
        free(target);
        target = beside;
        claim = protection_of(target, kind) ? CLAIM_TAKEN : files_claim(target, writing);
    }
    if (claim == CLAIM_FAILED)
        fall_back(target, text);
    else if (what && !writing.is_snapshot)
        say(text_file,
            format("==spacesan %lld== %s is %s; the output is in %s\n", pid, path, what, target));
    else if (strcmp(target, path) != 0 && !writing.is_snapshot)
        say(text_file,
            format("==spacesan %lld== another process has written %s; this one wrote %s\n", pid,
                   path, target));
    free(target);
    free(text);
}

static bool takes_standard_output(const char *path)
{
    return *path && files_descriptor(path) == STDOUT_FILENO;
}

int output_report(const json_t *report, json_int_t run_start, bool prints)
{
    if (text_file == STDOUT_FILENO &&
        (takes_standard_output(options.json) || takes_standard_output(options.html) ||
         takes_standard_output(options.gen_suppressions)))
        text_file = STDERR_FILENO; /* so that what reads the output gets nothing else */
    output_file(report, json_render, options.json, run_start);
    output_file(report, html_render, options.html, run_start);
    if (!has(json_object_get(report, "process"), "running") || !run_start)
        output_file(report, suppressions_generate, options.gen_suppressions, run_start);
    if (prints)
        output_text(report, text_render);
    return verdict_passed(report) ? 0 : (int)options.error_exitcode;
}
