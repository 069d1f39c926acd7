/* Reads /proc, but only if there is a child at all. */
#include "reports/descendants.h"

#include "core/clock.h"
#include "reports/fields.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Children from before the program, such as the tee of a shell's `2> >(tee log)`. */
static json_t *inherited;

struct process {
    char name[32], state;
    pid_t parent;
};

static struct process read_process(long pid)
{
    struct process process = {0};
    char text[256];
    snprintf(text, sizeof text, "/proc/%ld/stat", pid);
    FILE *file = fopen(text, "r");
    if (!file)
        return process;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *name = strchr(text, '('), *rest = strrchr(text, ')'); /* "7 (name) S 1 ..." */
    if (name && rest && strlen(rest) > 4) {
        snprintf(process.name, sizeof process.name, "%.*s", (int)(rest - name - 1), name + 1);
        process.state = rest[2];
        process.parent = (pid_t)strtol(rest + 4, NULL, 10);
    }
    return process;
}

bool process_is_stopped(pid_t pid)
{
    return read_process(pid).state == 'T';
}

static bool has_living_child(void)
{
    pid_t ended = 1;
    while (ended > 0)
        ended = waitpid(-1, NULL, WNOHANG);
    return ended == 0;
}

/* Their names, by pid. */
static json_t *list_children(void)
{
    json_t *children = json_object();
    DIR *folder = has_living_child() ? opendir("/proc") : NULL;
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        long pid = strtol(entry->d_name, NULL, 10);
        struct process process = pid > 0 ? read_process(pid) : (struct process){0};
        if (process.parent == getpid() && !has(inherited, entry->d_name))
            set_text(children, entry->d_name, process.name);
    }
    if (folder)
        closedir(folder);
    return children;
}

void descendants_adopt(void)
{
    inherited = list_children();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

json_t *descendants_await(int milliseconds)
{
    uint64_t deadline = clock_read(CLOCK_MONOTONIC) + milliseconds * 1000000ULL;
    json_t *children = list_children(), *names = json_array(), *name = NULL;
    while (json_object_size(children) && clock_read(CLOCK_MONOTONIC) < deadline) {
        usleep(20000);
        json_decref(children);
        children = list_children();
    }
    const char *pid = NULL;
    json_object_foreach(children, pid, name) {
        append_text(names, "%s (%s)", pid, string_of(name));
    }
    json_decref(children);
    return names;
}
