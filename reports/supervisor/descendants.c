/* Reads /proc, but only if there is a child at all. */
#include "reports/supervisor/descendants.h"

#include "core/base/clock.h"
#include "reports/supervisor/inert.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct process_status {
    char name[32], state;
    pid_t pid, parent;
};
DECLARE_LIST(processes, struct process_status);

/* Children from before the program, such as the tee of a shell's `2> >(tee log)`. */
static struct processes inherited;

static struct process_status read_process(long pid)
{
    struct process_status process = {.pid = (pid_t)pid};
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

static bool is_inherited(long pid)
{
    FOR_EACH(process, inherited) {
        if (process->pid == pid)
            return true;
    }
    return false;
}

static bool is_descendant(long pid)
{
    while (pid > 1 && pid != getpid())
        pid = is_inherited(pid) ? 0 : read_process(pid).parent;
    return pid == getpid();
}

static struct processes list_descendants(struct storage *storage, bool (*is_wanted)(long pid))
{
    struct processes found = {0};
    DIR *folder = has_living_child() ? opendir("/proc") : NULL;
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0 && pid != getpid() && is_descendant(pid) && (!is_wanted || is_wanted(pid)))
            APPEND(storage, found, read_process(pid));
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
    inherited = list_descendants(storage_permanent(), NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* A process that forks and ends during one pass over /proc can be missed, so there are two. */
static struct processes list_stragglers(struct storage *storage)
{
    struct processes stragglers = list_descendants(storage, may_use_gpu);
    return stragglers.count ? stragglers : list_descendants(storage, may_use_gpu);
}

struct texts descendants_await(struct storage *storage, int milliseconds)
{
    uint64_t deadline = clock_read(CLOCK_MONOTONIC) + milliseconds * 1000000ULL;
    struct processes stragglers = list_stragglers(storage);
    while (stragglers.count && clock_read(CLOCK_MONOTONIC) < deadline) {
        usleep(20000);
        stragglers = list_stragglers(storage);
    }
    struct texts names = {0};
    FOR_EACH(process, stragglers) {
        texts_add(storage, &names, "%d (%s)", process->pid, process->name);
    }
    return names;
}
