/* Writes lines to log_path or stderr. It keeps no descriptor open that a program could trip on. */
#include "core/base/log.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/paths.h"
#include "core/base/tracking_state.h"
#include "core/base/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The system calls here are raw, since libc's are cancellation points. */

static PER_PROCESS atomic_bool log_path_failed, is_stalled;
static struct stat first_stderr;
static bool is_set_up;

void log_set_up(void)
{
    fstat(STDERR_FILENO, &first_stderr);
    is_set_up = true;
}

bool log_has_stderr(void)
{
    struct stat present;
    return !is_set_up ||
           (fstat(STDERR_FILENO, &present) == 0 && present.st_ino == first_stderr.st_ino &&
            present.st_dev == first_stderr.st_dev);
}

/*
 * If the program has closed a standard stream, a new file takes its number and would get its text.
 * So the file is moved to a higher descriptor.
 */
static int open_for_appending(const char *path, int flags)
{
    long low = syscall(SYS_openat, AT_FDCWD, path,
                       O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | flags, 0666);
    if (low < 0 || low > STDERR_FILENO)
        return (int)low;
    long file = syscall(SYS_fcntl, low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    syscall(SYS_close, low);
    return (int)file;
}

static void give_up_log_path(void)
{
    if (!atomic_exchange(&log_path_failed, true))
        log_line("cannot write to log_path '%s'; writing to stderr instead", options.log_path);
}

/* Kept apart, so that only a process with a log_path needs the stack for a path. */
NOINLINE static int open_log_path(void)
{
    char path[PATH_MAX];
    if (!paths_expand(options.log_path, path))
        return -1;
    paths_make_folders(path);
    return open_for_appending(path, O_CREAT);
}

/*
 * Waiting for stderr's reader under the lock would stall every other thread, unless tracking has
 * stopped. A reader that has stalled is waited for only once.
 */
static bool stderr_has_room(void)
{
    bool may_wait = !is_stalled && (!core_lock_is_held() || tracking.stopped);
    bool has_room = writer_has_room(STDERR_FILENO, may_wait);
    if (may_wait || has_room)
        is_stalled = !has_room;
    return has_room;
}

int log_open(void)
{
    if (options.log_path[0] && !log_path_failed) {
        int file = open_log_path();
        if (file >= 0)
            return file;
        give_up_log_path();
    }
    return log_has_stderr() && stderr_has_room() ? STDERR_FILENO : -1;
}

void log_close(int file)
{
    if (file > STDERR_FILENO)
        syscall(SYS_close, file);
}

/*
 * Another writer may fill a pipe between our check and our write. Reopening the pipe gives a
 * descriptor that can be non-blocking without changing the program's own.
 */
static int without_waiting(int file)
{
    int own = file == STDERR_FILENO && S_ISFIFO(first_stderr.st_mode) && core_lock_is_held()
                  ? open_for_appending("/proc/thread-self/fd/2", O_NONBLOCK)
                  : -1;
    return own < 0 ? file : own;
}

static bool write_line(int file, const char *format, va_list arguments)
{
    char line[1024];
    struct writer out = writer_open(line, sizeof line - 1, WRITER_NO_FILE);
    writer_format(&out, "==spacesan %d== ", getpid());
    writer_format_list(&out, format, arguments);
    for (size_t i = 0; i < out.length; i++)
        if ((unsigned char)line[i] < ' ' || line[i] == '\x7f')
            line[i] = '?';
    line[out.length++] = '\n';
    out.file = without_waiting(file);
    out.failed = false;
    bool is_written = writer_flush(&out);
    if (out.file != file)
        log_close(out.file);
    return is_written;
}

void log_line(const char *format, ...)
{
    int program_errno = errno;
    for (int file; (file = log_open()) >= 0; give_up_log_path()) {
        va_list arguments;
        va_start(arguments, format);
        bool is_written = write_line(file, format, arguments);
        va_end(arguments);
        log_close(file);
        if (is_written || file == STDERR_FILENO)
            break;
    }
    errno = program_errno;
}
