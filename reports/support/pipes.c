/*
 * The supervisor keeps all signals blocked, so a write that waited in the kernel could not be
 * interrupted. Writes therefore poll, and look between polls for a pending signal that asks to end.
 */
#include "reports/support/pipes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STEP_MILLISECONDS = 50, STEPS_OF_GRACE = 40, PIECE = 1024 };

static const int requests_to_end[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, 0};
static bool is_asked_to_end;
static int idle_steps;

void pipes_note_signal(int number)
{
    for (const int *request = requests_to_end; *request; request++)
        is_asked_to_end |= *request == number;
}

static bool may_wait_longer(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (const int *request = requests_to_end; *request; request++)
        is_asked_to_end |= sigismember(&pending, *request) == 1;
    errno = EPIPE;
    return !is_asked_to_end || ++idle_steps < STEPS_OF_GRACE;
}

static bool write_all(int file, const char *bytes, size_t left)
{
    while (left > 0) {
        if (poll(&(struct pollfd){file, POLLOUT}, 1, STEP_MILLISECONDS) == 0) {
            if (may_wait_longer())
                continue;
            return false;
        }
        ssize_t written = write(file, bytes, left < PIECE ? left : PIECE);
        if (written < 0 && errno != EAGAIN) /* which a program's non-blocking stderr may answer */
            return false;
        idle_steps = 0;
        bytes += written > 0 ? written : 0;
        left -= written > 0 ? written : 0;
    }
    return true;
}

/*
 * A launcher forwards a pipe's contents in pieces of a fixed size. So whole lines are written a
 * little at a time, as the pipe drains, and no piece ends within a line.
 */
bool pipes_write(int file, const char *text)
{
    enum { LONGEST_WAIT = 2000 };
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    if (S_ISREG(status.st_mode)) { /* in one piece, so that reports in a shared log stay apart */
        ssize_t written = write(file, text, strlen(text));
        return written >= 0 && write_all(file, text + written, strlen(text + written));
    }
    for (int waits = 0, unread = 0; *text;) {
        size_t size = strnlen(text, PIECE);
        const char *last = text[size] ? memrchr(text, '\n', size) : NULL;
        size = last ? (size_t)(last + 1 - text) : size + strcspn(text + size, "\n");
        while (S_ISFIFO(status.st_mode) && waits < LONGEST_WAIT &&
               ioctl(file, FIONREAD, &unread) == 0 && unread > PIECE / 2 && ++waits)
            usleep(100);
        if (!write_all(file, text, size))
            return false;
        text += size;
    }
    return true;
}

int pipes_open(const char *path)
{
    for (;;) {
        struct stat status;
        int file = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY);
        if (file >= 0 || errno != ENXIO || stat(path, &status) != 0 || !S_ISFIFO(status.st_mode) ||
            !may_wait_longer())
            return file;
        poll(NULL, 0, STEP_MILLISECONDS);
    }
}

void fill_standard_streams(void)
{
    int file = STDIN_FILENO;
    while (file >= STDIN_FILENO && file <= STDERR_FILENO)
        file = open("/dev/null", O_RDWR);
    close(file);
}
