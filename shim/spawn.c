/* An exec restores SIGCHLD as the exit signal, so a child that has none stands in between. */
#include "shim/spawn.h"

#include "shim/signals.h"

#include <errno.h>
#include <sched.h>
#include <stdalign.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 1 << 16, CANNOT_RUN = 127 };

/* Both children borrow our memory, so nothing is copied however large the program is. */
static alignas(16) char middle_stack[STACK_SIZE], command_stack[STACK_SIZE];

static int wait_for(int child)
{
    int status = 0;
    if (child < 0 || syscall(SYS_wait4, child, &status, __WALL, NULL) != child)
        return CANNOT_RUN;
    return WIFEXITED(status) ? WEXITSTATUS(status) : CANNOT_RUN;
}

static int become_command(void *data)
{
    const struct spawn *spawn = data;
    /* Other signals stay blocked: a second Ctrl-C reaches the whole group. */
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    signals_set_action(SIGALRM, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
    alarm(spawn->seconds);
    if (dup2(spawn->output, STDOUT_FILENO) < 0)
        syscall(SYS_close, STDOUT_FILENO);
    dup2(spawn->input, STDIN_FILENO);
    syscall(SYS_execve, spawn->arguments[0], spawn->arguments, spawn->environment);
    return CANNOT_RUN;
}

static int stand_between(void *data)
{
    signals_set_action(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    return wait_for(
        clone(become_command, command_stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, data));
}

int spawn_and_wait(const struct spawn *spawn)
{
    int child =
        clone(stand_between, middle_stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, (void *)spawn);
    if (child < 0 && errno == EINVAL) /* qemu-user knows no child without the signal */
        child = clone(stand_between, middle_stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD,
                      (void *)spawn);
    int status = wait_for(child);
    return status == CANNOT_RUN ? -1 : status;
}
