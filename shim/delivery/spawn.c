/*
 * A child can be cloned so that its end sends no signal, but an exec undoes that. So such a child
 * stays between the program and the command, and starts the command as a child of its own.
 */
#include "shim/delivery/spawn.h"

#include "core/base/log.h"
#include "core/base/writer.h"
#include "shim/loader/real_signals.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdalign.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 1 << 16, CANNOT_RUN = 127 };
enum { TICK_NANOSECONDS = 10000000, MOST_STALLED_TICKS = 500 };

/* Both children borrow our memory, so nothing is copied however large the program is. */
static alignas(16) char middle_stack[STACK_SIZE], command_stack[STACK_SIZE];

static int wait_for(int child)
{
    int status = 0;
    if (child < 0 || syscall(SYS_wait4, child, &status, __WALL, NULL) != child)
        return CANNOT_RUN;
    return WIFEXITED(status) ? WEXITSTATUS(status) : CANNOT_RUN;
}

static void silence(int stream)
{
    syscall(SYS_close, stream);
    long nowhere = syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY);
    if (nowhere >= 0 && nowhere != stream) {
        dup2((int)nowhere, stream);
        syscall(SYS_close, nowhere);
    }
}

/* A reader that has stalled must not keep the program from ending. */
static int wait_while_output_flows(int child, int output)
{
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    for (int stalled = 0; child > 0 && output >= 0;) {
        siginfo_t info = {0};
        if (syscall(SYS_waitid, P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT, NULL) != 0 ||
            info.si_pid)
            break;
        stalled = writer_has_room(output, false) ? 0 : stalled + 1;
        if (stalled == MOST_STALLED_TICKS)
            kill(child, SIGKILL);
        syscall(SYS_rt_sigtimedwait, &ended, NULL, &(struct timespec){.tv_nsec = TICK_NANOSECONDS},
                NSIG / 8);
    }
    return wait_for(child);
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
    if (!log_has_stderr())
        silence(STDERR_FILENO);
    if (dup2(spawn->output, STDOUT_FILENO) < 0)
        silence(STDOUT_FILENO);
    dup2(spawn->input, STDIN_FILENO);
    syscall(SYS_execve, spawn->arguments[0], spawn->arguments, spawn->environment);
    return CANNOT_RUN;
}

static int stand_between(void *data)
{
    signals_set_action(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    const struct spawn *spawn = data;
    int child =
        clone(become_command, command_stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, data);
    return wait_while_output_flows(child, spawn->output);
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
