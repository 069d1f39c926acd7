/* Inputs are known by their identity, and programs and reports by how they begin. */
#include "reports/support/protection.h"

#include "core/base/options.h"
#include "reports/support/fail.h"
#include "reports/support/files.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *protection_by_content(const char *path, enum output_kind kind)
{
    char top[64] = {0};
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    size_t length = fread(top, 1, sizeof top - 1, file);
    fclose(file);
    if (begins_with(top, ELFMAG) || begins_with(top, "#!"))
        return "a program";
    if (strlen(top) < length)
        return "a binary file";
    if (top[0] == '{' && strstr(top, "\"spacesan_record\""))
        return "a raw record";
    if (top[0] == '{' && strstr(top, "\"schema\"") && kind != OUTPUT_JSON)
        return "a JSON report";
    return NULL;
}

const char *protection_of(const char *path, enum output_kind kind)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || files_descriptor(path) >= 0)
        return NULL;
    const char *content = protection_by_content(path, kind);
    if (content)
        return content;
    for (const struct input *input = inputs; input; input = input->next)
        if (input->device == status.st_dev && input->inode == status.st_ino)
            return "an input";
    return kind != OUTPUT_LINES && is_same_file(path, options.suppressions)
               ? "the file of suppressions"
               : NULL;
}

void protection_check(void)
{
    const struct {
        const char *flag, *path;
        enum output_kind kind;
    } outputs[] = {{"json", options.json, OUTPUT_JSON},
                   {"html", options.html, OUTPUT_PAGE},
                   {"log-path", options.log_path, OUTPUT_PAGE},
                   {"gen-suppressions", options.gen_suppressions, OUTPUT_LINES}};
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        const char *path = outputs[i].path, *what = protection_of(path, outputs[i].kind);
        if (what)
            fail("--%s would write to %s, which is %s; is a name missing?", outputs[i].flag, path,
                 what);
        for (size_t j = 0; j < i && *path && !begins_with(path, "/dev/"); j++)
            if (strcmp(path, outputs[j].path) == 0)
                fail("--%s and --%s both name %s", outputs[j].flag, outputs[i].flag, path);
    }
}
