/* Locks, rotation, and writes that end with a line. */
#include "reports/files.h"

#include "core/options.h"
#include "reports/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool write_all(int file, const char *bytes, size_t left)
{
    while (left > 0) {
        ssize_t written = write(file, bytes, left);
        if (written < 0 && errno != EAGAIN) /* which a program's non-blocking stderr may answer */
            return false;
        if (written < 0)
            usleep(1000);
        bytes += written > 0 ? written : 0;
        left -= written > 0 ? written : 0;
    }
    return true;
}

/* A launcher reads a pipe in pieces of a fixed size, and passes each on as it is. */
bool files_write_lines(int file, const char *text)
{
    enum { PIECE = 1024, LONGEST_WAIT = 2000 };
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISFIFO(status.st_mode))
        return write_all(file, text, strlen(text));
    for (int waits = 0, unread = 0; *text;) {
        size_t size = strnlen(text, PIECE);
        const char *last = text[size] ? memrchr(text, '\n', size) : NULL;
        size = last ? (size_t)(last + 1 - text) : size + strcspn(text + size, "\n");
        while (waits < LONGEST_WAIT && ioctl(file, FIONREAD, &unread) == 0 && unread > PIECE / 2 &&
               ++waits)
            usleep(100);
        if (!write_all(file, text, size))
            return false;
        text += size;
    }
    return true;
}

/* The file system's own clock is coarse, and may be another machine's. */
static bool fill(int file, const char *text)
{
    struct timespec now;
    if (ftruncate(file, 0) != 0 || !write_all(file, text, strlen(text)))
        return false;
    clock_gettime(CLOCK_REALTIME, &now);
    futimens(file, (struct timespec[]){now, now});
    return true;
}

static bool is_own_snapshot(int file, long long pid)
{
    char top[2 * PATH_MAX] = {0}, mark[48];
    snprintf(mark, sizeof mark, PID_MARK, pid);
    return pread(file, top, sizeof top - 1, 0) > 0 && strstr(top, mark) &&
           strstr(top, SNAPSHOT_MARK);
}

static void rotate(const char *path)
{
    for (long age = options.snapshots; age > 0; age--) {
        char *older = format("%s.%ld", path, age), *newer = format("%s.%ld", path, age - 1);
        unlink(older);
        if (age > 1)
            rename(newer, older);
        else if (link(path, older) != 0)
            rename(path, older);
        free(newer);
        free(older);
    }
}

static bool replace(const char *path, struct writing writing, bool keeps_old)
{
    char *real = realpath(path, NULL), *draft = format("%s.%lld~", real ? real : path, writing.pid);
    int file = open(draft, O_WRONLY | O_CREAT | O_NOFOLLOW, 0666);
    bool is_whole = file >= 0 && fill(file, writing.text);
    is_whole &= close(file) == 0;
    if (is_whole && keeps_old)
        rotate(path);
    is_whole = is_whole && rename(draft, real ? real : path) == 0;
    int cause = errno;
    unlink(draft);
    free(draft);
    free(real);
    errno = cause;
    return is_whole;
}

static enum claim claim_open_file(int file, const char *path, struct writing writing)
{
    struct stat status, named;
    flock(file, LOCK_EX);
    if (fstat(file, &status) != 0)
        return CLAIM_FAILED;
    if (!S_ISREG(status.st_mode))
        return files_write_lines(file, writing.text) ? CLAIM_WRITTEN : CLAIM_FAILED;
    if (stat(path, &named) == 0 && named.st_ino != status.st_ino) /* replaced while we waited */
        return files_claim(path, writing);
    bool is_own = is_own_snapshot(file, writing.pid);
    if (!is_own && writing.run_start && status.st_size &&
        status.st_mtim.tv_sec * 1000000000LL + status.st_mtim.tv_nsec >= writing.run_start)
        return CLAIM_TAKEN;
    return (is_own || writing.is_snapshot ? replace(path, writing, is_own)
                                          : fill(file, writing.text))
               ? CLAIM_WRITTEN
               : CLAIM_FAILED;
}

enum claim files_claim(const char *path, struct writing writing)
{
    /* These may lead to a file that holds the program's own output. */
    if (strcmp(path, "/dev/stderr") == 0 || strcmp(path, "/dev/stdout") == 0) {
        int stream = strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO : STDOUT_FILENO;
        return files_write_lines(stream, writing.text) ? CLAIM_WRITTEN : CLAIM_FAILED;
    }
    int file = open(path, O_RDWR | O_CREAT, 0666);
    if (file < 0)
        return CLAIM_FAILED;
    enum claim claim = claim_open_file(file, path, writing);
    return close(file) == 0 ? claim : CLAIM_FAILED;
}

void fill_standard_streams(void)
{
    int file = STDIN_FILENO;
    while (file >= STDIN_FILENO && file <= STDERR_FILENO)
        file = open("/dev/null", O_RDWR);
    close(file);
}
