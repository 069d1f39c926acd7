/* Decides which variables a new program lacks. */
#include "shim/process/inheritance.h"

#include "core/base/compiler.h"
#include "core/base/launcher.h"
#include "core/base/options.h"
#include "core/base/paths.h"
#include "core/base/tracking.h"
#include "core/base/writer.h"
#include "core/interface/record_format.h"
#include "shim/delivery/command.h"
#include "shim/delivery/reporter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MARK "SPACESAN_ADDED=1"
#define FAILED_VARIABLE "SPACESAN_FAILED_BEFORE_EXEC"

static const char *const settings[] = {OPTIONS_VARIABLE, RUN_FOLDER_VARIABLE, RUN_START_VARIABLE,
                                       RUN_DIRECTORY_VARIABLE};
enum { MOST_ADDITIONS = LENGTH(settings) + 5 };

static const char *values[LENGTH(settings)];
static char library_path[PATH_MAX], library_folder[PATH_MAX];
static const char *library_name;
static bool follows;

/* An entry such as name=theirs:ours. */
struct addition {
    const char *name, *theirs, *ours;
};

static bool is_addition(const char *entry)
{
    return strncmp(entry, "SPACESAN_", strlen("SPACESAN_")) == 0 ||
           strncmp(entry, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0 ||
           strncmp(entry, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")) == 0;
}

static void hide_additions(void)
{
    char **kept = environ;
    while (kept && *kept && strcmp(*kept, MARK) != 0)
        kept++;
    if (!kept || !*kept)
        return;
    char **rest = kept;
    while (*rest && is_addition(*rest))
        rest++;
    while (*rest)
        *kept++ = *rest++;
    while (kept < rest)
        *kept++ = NULL;
}

/* The program may overwrite its environment. */
static void copy_settings(void)
{
    for (size_t i = 0; i < LENGTH(settings); i++) {
        const char *value = getenv(settings[i]);
        values[i] = value ? strdup(value) : NULL;
    }
}

void inheritance_set_up(const char *library)
{
    const char *slash = strrchr(library, '/');
    if (slash) {
        struct writer out = writer_open(library_path, sizeof library_path, WRITER_NO_FILE);
        writer_format(&out, "%s", library);
        memcpy(library_folder, library, slash - library);
        library_name = library_path + (slash - library) + 1;
    }
    copy_settings();
    /* Where no verdict is at stake, a program is free to start others unchecked. */
    follows = getenv(RUN_FOLDER_VARIABLE) || options_ask_for_verdict(&options);
    if (getenv(FAILED_VARIABLE)) {
        tracking_note_use();
        tracking_gap("this process failed its verdict before it called exec");
    }
    hide_additions();
}

static const char *value_in(char *const *environment, const char *name)
{
    const char *value = NULL;
    size_t length = strlen(name);
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            value = *environment + length + 1;
    return value;
}

static bool mentions(const char *list, const char *text)
{
    return list && strstr(list, text);
}

/* An entry that names a file which is not there is ignored by the loader. */
NOINLINE static bool preloads_library(const char *list)
{
    for (const char *entry = list; entry && *entry; entry += strspn(entry, ": ")) {
        char path[PATH_MAX];
        size_t length = strcspn(entry, ": ");
        struct writer out = writer_open(path, sizeof path, WRITER_NO_FILE);
        writer_bytes(&out, entry, length);
        if (mentions(path, library_name) && (!strchr(path, '/') || access(path, R_OK) == 0))
            return true;
        entry += length;
    }
    return false;
}

/* LD_PRELOAD splits at spaces, so a library in such a folder is found by the search path. */
static size_t find_additions(struct new_program new_program, struct addition *additions)
{
    const char *preload = value_in(new_program.environment, "LD_PRELOAD");
    const char *search = value_in(new_program.environment, "LD_LIBRARY_PATH");
    bool has_space = strchr(library_folder, ' ');
    bool is_dropped = !library_name || !preloads_library(preload);
    if (is_dropped && !follows)
        return 0;
    if (is_dropped && access(library_path, R_OK) != 0) {
        reporter_leave_gap("library", "started a program that cannot load the library");
        return 0;
    }
    size_t count = 0;
    if (is_dropped)
        additions[count++] =
            (struct addition){"LD_PRELOAD", preload, has_space ? library_name : library_path};
    if (has_space && !mentions(search, library_folder))
        additions[count++] = (struct addition){"LD_LIBRARY_PATH", search, library_folder};
    for (size_t i = 0; i < LENGTH(settings) && follows; i++)
        if (values[i] && !value_in(new_program.environment, settings[i]))
            additions[count++] = (struct addition){settings[i], NULL, values[i]};
    const char *rank = launcher_rank_taken(new_program.is_same_process);
    if (rank && !value_in(new_program.environment, RANK_TAKEN_VARIABLE))
        additions[count++] = (struct addition){RANK_TAKEN_VARIABLE, NULL, rank};
    /* An exec keeps the pid, so even a file named with %p must be known to be of this run. */
    if (new_program.has_reported && !value_in(new_program.environment, RUN_START_VARIABLE))
        additions[count++] = (struct addition){RUN_START_VARIABLE, NULL, command_run_start()};
    if (new_program.has_failed)
        additions[count++] = (struct addition){FAILED_VARIABLE, NULL, "1"};
    return count;
}

static size_t count_entries(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

static size_t size_of(struct addition addition)
{
    return strlen(addition.name) + (addition.theirs ? strlen(addition.theirs) : 0) +
           strlen(addition.ours) + sizeof "=:";
}

size_t inheritance_room(struct new_program new_program)
{
    struct addition additions[MOST_ADDITIONS];
    size_t count = find_additions(new_program, additions), room = 1;
    for (size_t i = 0; i < count; i++)
        room += 2 + size_of(additions[i]) / sizeof(char *);
    return count ? room + count_entries(new_program.environment) + 1 : room;
}

char *const *inheritance_complete(struct new_program new_program, char **room, size_t size)
{
    struct addition additions[MOST_ADDITIONS];
    size_t count = size > 1 ? find_additions(new_program, additions) : 0;
    size_t given = count_entries(new_program.environment), pointers = given + 1 + count + 1;
    if (!count || pointers >= size)
        return new_program.environment;
    for (size_t i = 0; i < given; i++)
        room[i] = new_program.environment[i];
    room[given] = (char *)MARK;
    struct writer out =
        writer_open((char *)(room + pointers), (size - pointers) * sizeof *room, WRITER_NO_FILE);
    for (size_t i = 0; i < count; i++) {
        const char *theirs = additions[i].theirs ? additions[i].theirs : "";
        room[given + 1 + i] = out.buffer + out.length;
        writer_format(&out, "%s=%s%s%s", additions[i].name, theirs, *theirs ? ":" : "",
                      additions[i].ours);
        writer_bytes(&out, "", 1);
    }
    room[pointers - 1] = NULL;
    return room;
}

static void write_quoted(FILE *out, const char *text)
{
    fputc('\'', out);
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", out);
        else
            fputc(*text, out);
    fputc('\'', out);
}

char *inheritance_for_shell(const char *command)
{
    struct addition additions[MOST_ADDITIONS];
    size_t count = command ? find_additions((struct new_program){environ}, additions) : 0, size = 0;
    char *text = NULL;
    FILE *out = count ? open_memstream(&text, &size) : NULL;
    if (!out)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "export %s=", additions[i].name);
        if (additions[i].theirs && *additions[i].theirs)
            fprintf(out, "\"$%s\":", additions[i].name);
        write_quoted(out, additions[i].ours);
        fputs("; ", out);
    }
    fputs(command, out);
    fclose(out);
    return text;
}
