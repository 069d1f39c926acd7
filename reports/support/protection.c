/* Inputs are known by their identity, and programs and reports by how they begin. */
#include "reports/support/protection.h"

#include "core/base/compiler.h"
#include "core/interface/kinds.h"
#include "reports/support/fail.h"
#include "reports/support/files.h"
#include "reports/support/values.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { TOP_BYTES = 4096, FIRST_KEYS_BYTES = 64 };

static struct input {
    struct input *next;
    dev_t device;
    ino_t inode;
} * inputs;

void protect_input(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    struct input *input = must(malloc(sizeof *input));
    *input = (struct input){inputs, status.st_dev, status.st_ino};
    inputs = input;
}

bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool has_key(const char *top, const char *key)
{
    const char *found = strstr(top, key);
    return top[0] == '{' && found && found - top < FIRST_KEYS_BYTES;
}

/* A file that begins as other tools' files do must also have a mark of spacesan's own. */
static bool is_earlier_output(const char *top)
{
    static const struct {
        const char *beginning, *mark;
    } outputs[] = {
        {.beginning = "{\n \"schema\": ", .mark = "\n \"complete\": "},
        {.beginning = "{\n \"regressions\": [", .mark = ""},
        {.beginning = "{\n \"$schema\": ", .mark = "\n \"properties\": {\n  " PID_KEY},
        {.beginning = "<!DOCTYPE html>", .mark = "<title>spacesan"},
        {.beginning = "<?xml", .mark = MARKS_COMMENT},
        {.beginning = MARKS_COMMENT, .mark = ""},
    };
    for (size_t i = 0; i < LENGTH(outputs); i++)
        if (begins_with(top, outputs[i].beginning) && strstr(top, outputs[i].mark))
            return true;
    return false;
}

static bool has_suppression(const char *text)
{
    for (; *text; text += strspn(text, " \t\r\n")) {
        char kind[64];
        snprintf(kind, sizeof kind, "%.*s", (int)strcspn(text, ":\r\n"), text);
        if (text[strlen(kind)] == ':' &&
            (strcmp(kind, "*") == 0 || finding_kind_named(kind) != FINDING_KIND_COUNT))
            return true;
        text += strcspn(text, "\r\n");
    }
    return false;
}

/* A file that is named like the format was meant to be replaced. */
static bool is_named_like_format(const char *path, const struct option *output)
{
    const char *dot = strrchr(basename(path), '.');
    return dot && strcasecmp(dot + 1, output->name) == 0;
}

static const char *protection_by_content(const char *path, const struct option *output)
{
    char top[TOP_BYTES] = {0};
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    size_t length = fread(top, 1, sizeof top - 1, file);
    fclose(file);
    if (begins_with(top, ELFMAG) || begins_with(top, "#!"))
        return "a program";
    if (strlen(top) < length && strlen(top) < FIRST_KEYS_BYTES)
        return "a binary file";
    if (has_key(top, "\"spacesan_record\""))
        return "a raw record";
    if (has_key(top, "\"schema\"") && output->offset != offsetof(struct options, json))
        return "a JSON report";
    if (output->type != OPTION_REPORT || !length || is_earlier_output(top))
        return NULL;
    if (has_suppression(top))
        return "a file of suppressions";
    return is_named_like_format(path, output) ? NULL : "no report";
}

const char *protection_of(const char *path, const struct option *output,
                          const struct options *settings)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || files_descriptor(path) >= 0)
        return NULL;
    const char *content = protection_by_content(path, output);
    if (content)
        return content;
    for (const struct input *input = inputs; input; input = input->next)
        if (input->device == status.st_dev && input->inode == status.st_ino)
            return "an input";
    return output->type != OPTION_LINES && is_same_file(path, settings->suppressions)
               ? "the file of suppressions"
               : NULL;
}

static bool is_written(const struct option *option)
{
    return option_is_output(option) || option->offset == offsetof(struct options, log_path);
}

struct flag {
    char text[48];
};

static struct flag flag_of(const struct option *option)
{
    struct flag flag;
    snprintf(flag.text, sizeof flag.text, "--%s", option->name);
    for (char *at = flag.text; (at = strchr(at, '_'));)
        *at = '-';
    return flag;
}

void protection_check(const struct options *settings)
{
    FOR_EACH_OPTION(option) {
        const char *path = is_written(option) ? option_path(option, settings) : "";
        const char *what = protection_of(path, option, settings);
        if (what)
            fail("%s would write to %s, which is %s; is a name missing?", flag_of(option).text,
                 path, what);
        if (!*path || begins_with(path, "/dev/"))
            continue;
        for (const struct option *other = option_table; other < option; other++)
            if (is_written(other) && strcmp(path, option_path(other, settings)) == 0)
                fail("%s and %s both name %s", flag_of(other).text, flag_of(option).text, path);
    }
}
