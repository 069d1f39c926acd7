/* Reads /proc, but only if there is a child at all. */
#include "reports/supervisor/descendants.h"

#include "core/base/clock.h"
#include "reports/supervisor/inert.h"
#include "reports/support/json.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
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

static bool is_descendant(long pid)
{
    while (pid > 1 && pid != getpid()) {
        char key[24];
        snprintf(key, sizeof key, "%ld", pid);
        pid = has(inherited, key) ? 0 : read_process(pid).parent;
    }
    return pid == getpid();
}

/* Their names, by pid. */
static json_t *list_descendants(bool (*is_wanted)(long pid))
{
    json_t *found = json_object();
    DIR *folder = has_living_child() ? opendir("/proc") : NULL;
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0 && pid != getpid() && is_descendant(pid) && (!is_wanted || is_wanted(pid)))
            set_text(found, entry->d_name, read_process(pid).name);
    }
    if (folder)
        closedir(folder);
    return found;
}

/* A zombie's other threads may still run, and then it has more than one link under task. */
static bool may_use_gpu(long pid)
{
    enum { LINKS_OF_ONE_TASK = 3 };
    char path[48];
    struct stat tasks;
    snprintf(path, sizeof path, "/proc/%ld/task", pid);
    if (read_process(pid).state == 'Z')
        return stat(path, &tasks) == 0 && tasks.st_nlink > LINKS_OF_ONE_TASK;
    snprintf(path, sizeof path, "/proc/%ld/exe", pid);
    return !is_inert_program(path);
}

void descendants_adopt(void)
{
    inherited = list_descendants(NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* A process that forks and ends during one pass over /proc can be missed, so there are two. */
static json_t *list_stragglers(void)
{
    json_t *stragglers = list_descendants(may_use_gpu);
    if (json_object_size(stragglers))
        return stragglers;
    json_decref(stragglers);
    return list_descendants(may_use_gpu);
}

json_t *descendants_await(int milliseconds)
{
    uint64_t deadline = clock_read(CLOCK_MONOTONIC) + milliseconds * 1000000ULL;
    json_t *children = list_stragglers(), *names = json_array(), *name = NULL;
    while (json_object_size(children) && clock_read(CLOCK_MONOTONIC) < deadline) {
        usleep(20000);
        json_decref(children);
        children = list_stragglers();
    }
    const char *pid = NULL;
    json_object_foreach(children, pid, name) {
        append_text(names, "%s (%s)", pid, string_of(name));
    }
    json_decref(children);
    return names;
}
