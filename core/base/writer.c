/* A small, async-signal-safe formatter. */
#include "core/base/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 2 };

struct writer writer_open(char *buffer, size_t capacity, int file)
{
    buffer[0] = '\0';
    return (struct writer){.buffer = buffer, .capacity = capacity, .file = file};
}

/* The system calls are raw: libc's are cancellation points, and the caller may hold the lock. */

bool writer_has_room(int file, bool may_wait)
{
    struct timespec left = {.tv_sec = may_wait ? PATIENCE_SECONDS : 0};
    struct pollfd wanted = {file, POLLOUT};
    long ready = 0;
    do
        ready = syscall(SYS_ppoll, &wanted, 1L, &left, NULL, 0L);
    while (ready < 0 && errno == EINTR);
    return ready != 0;
}

/* A pipe that has room has it for PIPE_BUF bytes, and a longer write could wait for ever. */
static bool write_all(int file, const char *bytes, size_t length)
{
    bool has_reader = syscall(SYS_lseek, file, 0L, SEEK_CUR) < 0 && errno == ESPIPE;
    bool could_wait = has_reader && !(syscall(SYS_fcntl, file, F_GETFL) & O_NONBLOCK);
    while (length > 0) {
        if (could_wait && !writer_has_room(file, true))
            return false;
        long written =
            syscall(SYS_write, file, bytes, has_reader && length > PIPE_BUF ? PIPE_BUF : length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        bytes += written;
        length -= written;
    }
    return true;
}

bool writer_flush(struct writer *writer)
{
    /* A reader that has gone, or a limit on file size, must not kill the program for our sake. */
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    if (!writer->failed && !write_all(writer->file, writer->buffer, writer->length)) {
        writer->failed = true;
        if (errno == EPIPE || errno == EFBIG)
            sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    writer->length = 0;
    writer->buffer[0] = '\0';
    return !writer->failed;
}

void writer_bytes(struct writer *writer, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (writer->length + 1 == writer->capacity) {
            if (writer->file == WRITER_NO_FILE) {
                writer->failed = true;
                break;
            }
            writer_flush(writer);
        }
        writer->buffer[writer->length++] = bytes[i];
    }
    writer->buffer[writer->length] = '\0';
}

static void write_number(struct writer *writer, unsigned long value, unsigned base)
{
    char digits[24];
    size_t first = sizeof digits;
    do {
        digits[--first] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    writer_bytes(writer, digits + first, sizeof digits - first);
}

void writer_format_list(struct writer *writer, const char *format, va_list arguments)
{
    for (; *format; format++) {
        if (*format != '%') {
            writer_bytes(writer, format, 1);
        } else if (*++format == 's') {
            const char *text = va_arg(arguments, const char *);
            writer_bytes(writer, text, strlen(text));
        } else if (*format == '.') {
            int length = va_arg(arguments, int);
            writer_bytes(writer, va_arg(arguments, const char *), length);
            format += 2;
        } else if (*format == 'd') {
            long value = va_arg(arguments, int);
            writer_bytes(writer, "-", value < 0);
            write_number(writer, value < 0 ? -value : value, 10);
        } else if (*format == 'l') {
            write_number(writer, va_arg(arguments, unsigned long), *++format == 'x' ? 16 : 10);
        } else {
            writer_bytes(writer, format, 1);
        }
    }
}

void writer_format(struct writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    writer_format_list(writer, format, arguments);
    va_end(arguments);
}

size_t utf8_length(const char *text)
{
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    size_t length = __builtin_clz(~((unsigned)bytes[0] << 24)); /* counts the leading 1 bits */
    if (length < 2 || length > 4)
        return 0;
    unsigned code = bytes[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}
