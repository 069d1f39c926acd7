/* The witness keeps all signals blocked, and takes one only when it is asked about it. */
#include "reports/supervisor/witness.h"

#include "reports/supervisor/descendants.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Any other request is the number of a signal. */
enum { WATCH = -1, REST = 0 };
enum { WATCH_MILLISECONDS = 50, LATENESS_NANOSECONDS = 20000000 };

static pid_t witness;
static int line = -1;

static void watch(pid_t program, pid_t supervisor)
{
    while (poll(&(struct pollfd){line, POLLIN}, 1, WATCH_MILLISECONDS) == 0)
        if (!process_is_stopped(program))
            kill(supervisor, SIGCONT);
}

/* A batch system signals the processes of a job one by one, so ours may come a little later. */
static bool take_signal(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    return sigtimedwait(&only, NULL, &(struct timespec){.tv_nsec = LATENESS_NANOSECONDS}) > 0;
}

static _Noreturn void serve(pid_t program, pid_t supervisor, char **arguments)
{
    /* A signal sent to "spacesan" by name must miss the witness, or it seems sent to the group. */
    prctl(PR_SET_NAME, "signal-witness");
    memset(program_invocation_name, ' ', arguments[0] - program_invocation_name);
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        if (file != line)
            close(file);
    for (int request = REST; recv(line, &request, sizeof request, 0) > 0;) {
        if (request == WATCH)
            watch(program, supervisor);
        else if (request != REST)
            send(line, &(bool){take_signal(request)}, sizeof(bool), MSG_NOSIGNAL);
    }
    _exit(0);
}

pid_t witness_start(pid_t program, char **arguments)
{
    int ends[2];
    pid_t supervisor = getpid();
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
        return witness = -1;
    witness = fork();
    line = ends[witness == 0];
    close(ends[witness != 0]);
    if (witness == 0)
        serve(program, supervisor, arguments);
    return witness;
}

static bool ask(int request)
{
    return send(line, &request, sizeof request, MSG_NOSIGNAL) > 0;
}

bool witness_got(int number)
{
    /* If the group was stopped, and only we were continued, the witness cannot answer. */
    bool was_stopped = witness > 0 && process_is_stopped(witness), answer = false;
    if (was_stopped)
        kill(witness, SIGCONT);
    return ask(number) && recv(line, &answer, sizeof answer, 0) > 0 && answer &&
           !(was_stopped && number == SIGCONT);
}

void witness_watch(bool is_stopped)
{
    ask(is_stopped ? WATCH : REST);
}

void witness_dismiss(void)
{
    close(line);
    if (witness > 0 && waitpid(witness, NULL, WNOHANG) == 0) {
        kill(witness, SIGKILL);
        waitpid(witness, NULL, 0);
    }
}
