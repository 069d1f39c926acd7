/* Writes lines to log_path or stderr. It keeps no descriptor open that a program could trip on. */
#include "core/log.h"

#include "core/engine.h"
#include "core/options.h"
#include "core/paths.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

static PER_PROCESS atomic_bool log_path_failed;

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
    out.file = file;
    out.failed = false;
    return writer_flush(&out);
}

static void give_up_log_path(void)
{
    if (!atomic_exchange(&log_path_failed, true))
        log_line("cannot write to log_path '%s'; writing to stderr instead", options.log_path);
}

int log_open(void)
{
    if (!options.log_path[0] || log_path_failed)
        return STDERR_FILENO;
    char path[PATH_MAX];
    long file = -1;
    if (paths_expand(options.log_path, path)) /* open() is a cancellation point */
        file = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file >= 0)
        return (int)file;
    give_up_log_path();
    return STDERR_FILENO;
}

void log_close(int file)
{
    if (file != STDERR_FILENO)
        syscall(SYS_close, file);
}

void log_line(const char *format, ...)
{
    for (bool done = false; !done;) {
        int file = log_open();
        va_list arguments;
        va_start(arguments, format);
        done = write_line(file, format, arguments) || file == STDERR_FILENO;
        va_end(arguments);
        log_close(file);
        if (!done)
            give_up_log_path();
    }
}
