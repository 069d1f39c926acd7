/* Forks, waits, and forwards signals. */
#include "reports/supervisor/child.h"

#include "core/base/programs.h"
#include "reports/supervisor/descendants.h"
#include "reports/supervisor/witness.h"
#include "reports/support/fail.h"
#include "reports/support/files.h"
#include "reports/support/pipes.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127, EXIT_BY_SIGNAL = 128 };

int child_become(char **arguments)
{
    execvp(arguments[0], arguments);
    int status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
    fprintf(stderr, "spacesan: cannot run %s: %s\n", arguments[0], strerror(errno));
    return status;
}

static void take_default_action(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

/* The shell waits for us, so it sees the job stop only if we do. */
static void stop_alike(int number)
{
    witness_watch(true);
    take_default_action(number);
    witness_watch(false);
}

static void pass_on(const siginfo_t *info, pid_t child, pid_t witness)
{
    if (info->si_signo == SIGCHLD && info->si_code > 0)
        return;
    pipes_note_signal(info->si_signo);
    pid_t sender = info->si_code <= 0 ? info->si_pid : 0;
    bool went_to_group = witness_got(info->si_signo);
    if (sender == witness || (went_to_group && (sender == child || getpgid(child) == getpgrp())))
        return;
    pid_t receiver = sender == child ? getppid() : child; /* the program meant its parent */
    if (receiver > 0 && info->si_code == SI_QUEUE)
        sigqueue(receiver, info->si_signo, info->si_value);
    else if (receiver > 0)
        kill(receiver, info->si_signo);
}

static void supervise(struct child *child, pid_t witness, const sigset_t *signals)
{
    for (;;) {
        siginfo_t info = {0};
        while (sigtimedwait(signals, &info, &(struct timespec){0}) > 0)
            pass_on(&info, child->pid, witness);
        info.si_pid = 0;
        waitid(P_ALL, 0, &info, WEXITED | WSTOPPED | WNOHANG); /* orphans come to us too */
        if (info.si_pid == child->pid && info.si_code == CLD_STOPPED) {
            stop_alike(info.si_status);
        } else if (info.si_pid == child->pid) {
            child->wait_status = info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0)
                                                            : W_EXITCODE(0, info.si_status);
            child->has_changed_user |= info.si_uid != getuid();
            return;
        } else if (!info.si_pid && sigwaitinfo(signals, &info) > 0) {
            pass_on(&info, child->pid, witness);
        }
    }
}

static bool is_needed(int file, const struct options *settings)
{
    FOR_EACH_OPTION(option) {
        if (option_is_path(option) && files_descriptor(option_path(option, settings)) == file)
            return true;
    }
    return file == STDOUT_FILENO || file == STDERR_FILENO;
}

/* When the program closes its end of a pipe, the other end must notice. */
static void leave_descriptors_to_child(const struct options *settings)
{
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        int file = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && file != dirfd(folder) && !is_needed(file, settings))
            close(file);
    }
    if (folder)
        closedir(folder);
}

struct child child_run(char **arguments, const struct options *settings)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    __sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    descendants_adopt();
    bool *has_failed =
        mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    char path[PATH_MAX];
    struct child child = {.arguments = arguments,
                          .has_changed_user = program_find(arguments[0], true, path) &&
                                              program_escapes_checks(path)};
    child.pid = has_failed == MAP_FAILED ? -1 : fork();
    if (child.pid < 0)
        fail("cannot start %s: %s", arguments[0], strerror(errno));
    if (child.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that we cannot pass on */
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        int status = child_become(arguments);
        *has_failed = true;
        _exit(status);
    }
    leave_descriptors_to_child(settings);
    supervise(&child, witness_start(child.pid, arguments), &all);
    witness_dismiss();
    child.has_started = !*has_failed;
    if (WIFSIGNALED(child.wait_status))
        pipes_note_signal(WTERMSIG(child.wait_status));
    return child;
}

int child_end_alike(int wait_status)
{
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* ours would replace the program's */
    take_default_action(WTERMSIG(wait_status));
    return EXIT_BY_SIGNAL + WTERMSIG(wait_status);
}
