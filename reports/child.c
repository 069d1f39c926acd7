/* Forks, waits, and forwards signals. */
#include "reports/child.h"

#include "reports/fail.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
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

int child_run(char **arguments)
{
    sigset_t taken, before;
    sigfillset(&taken);
    for (const int *stop = (const int[]){SIGTSTP, SIGTTIN, SIGTTOU, 0}; *stop; stop++)
        sigdelset(&taken, *stop); /* a shell waits for us to stop with the child */
    sigprocmask(SIG_BLOCK, &taken, &before);
    __sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child < 0)
        fail("cannot start %s: %s", arguments[0], strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that we cannot pass on */
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        _exit(child_become(arguments));
    }
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        /* What the terminal sends reaches the child anyway. */
        if (sigwaitinfo(&taken, &info) > 0 && info.si_code <= 0 && info.si_pid != child)
            kill(child, info.si_signo);
    }
    return status;
}

int child_end_alike(int wait_status)
{
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, WTERMSIG(wait_status));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* ours would replace the program's */
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    return EXIT_BY_SIGNAL + WTERMSIG(wait_status);
}
