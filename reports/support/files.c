/*
 * A report is written to a private draft beside its file, and then takes the file's name in one
 * step. Processes that want the same file take turns by a lock on it.
 *
 * Whoever holds the lock reads the top of the file, which names its author, and then decides:
 * - A file from before this run is replaced.
 * - A snapshot of this process is replaced, and kept as PATH.1. The report of the whole run does
 *   the same to any snapshot of that run.
 * - Any other file of this run stays, and the caller writes beside it. Only the report of the whole
 *   run takes the name, after it has given that file a second one.
 */
#include "reports/support/files.h"

#include "core/base/clock.h"
#include "core/base/paths.h"
#include "reports/support/fail.h"
#include "reports/support/pipes.h"
#include "reports/support/values.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { TOP_BYTES = 2 * PATH_MAX }; /* the marks of a report's author lie within these */

void files_write_marks(FILE *out, long long pid, bool is_running)
{
    fprintf(out, MARKS_COMMENT PID_KEY "%lld %s -->\n", pid, is_running ? SNAPSHOT_MARK : "");
}

char *files_numbered(const char *path, long long number)
{
    const char *dot = strrchr(basename(path), '.');
    int stem = (int)(dot ? (size_t)(dot - path) : strlen(path));
    return format("%.*s.%lld%s", stem, path, number, path + stem);
}

/* Unlike realpath, this also follows a link to a file that is still to be made. */
static char *follow_links(const char *path)
{
    enum { MOST_LINKS = 40 };
    char *end = format("%s", path), target[PATH_MAX];
    for (int i = 0; i < MOST_LINKS && paths_descriptor(end) < 0; i++) {
        int length = (int)readlink(end, target, sizeof target);
        if (length <= 0)
            break;
        int folder = target[0] == '/' ? 0 : (int)(basename(end) - end);
        char *next = format("%.*s%.*s", folder, end, length, target);
        free(end);
        end = next;
    }
    return end;
}

int files_descriptor(const char *path)
{
    char *end = follow_links(path);
    int descriptor = paths_descriptor(end);
    free(end);
    return descriptor;
}

char *files_text_of(struct content content)
{
    struct text_stream text;
    content.write(content.source, text_stream_open(&text));
    return text_stream_close(&text);
}

static void write_text(const void *text, FILE *out)
{
    fputs(text, out);
}

/* The file system's own clock is coarse, and may be another machine's. */
static void set_time(int file)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    futimens(file, (struct timespec[]){now, now});
}

static void give_permissions(int draft, const struct stat *old)
{
    mode_t mask = umask(0);
    umask(mask);
    mode_t mode = old ? old->st_mode & ACCESSPERMS : DEFFILEMODE & ~mask;
    if (old && fchown(draft, old->st_uid, old->st_gid) != 0 && fchown(draft, -1, old->st_gid) != 0)
        mode &= ~S_IRWXG; /* those rights were another group's */
    fchmod(draft, mode);
}

static void discard(char *draft)
{
    int cause = errno;
    if (draft)
        unlink(draft);
    free(draft);
    errno = cause;
}

/* Returns the draft's path, or NULL. */
static char *write_draft(const char *path, struct content content, const struct stat *old)
{
    char *draft = format("%.*s.spacesan.XXXXXX~", (int)(basename(path) - path), path);
    int file = mkstemps(draft, 1);
    if (file < 0) {
        free(draft);
        return NULL;
    }
    FILE *out = must(fdopen(file, "w"));
    content.write(content.source, out);
    errno = EIO; /* the cause, if only an earlier write has failed */
    bool is_whole = fflush(out) == 0 && !ferror(out);
    if (is_whole) {
        set_time(file);
        give_permissions(file, old);
    }
    if (fclose(out) == 0 && is_whole)
        return draft;
    discard(draft);
    return NULL;
}

static bool is_free_for_snapshot(const char *path, long age)
{
    char *numbered = format("%s.%ld", path, age), top[TOP_BYTES] = {0};
    int file = open(numbered, O_RDONLY | O_NONBLOCK);
    bool is_free = file < 0 ? errno == ENOENT
                            : read(file, top, sizeof top - 1) > 0 && strstr(top, SNAPSHOT_MARK);
    if (file >= 0)
        close(file);
    free(numbered);
    return is_free;
}

/* It stops short of the first number that names some other file of the user's. */
static void rotate(const char *path, long snapshots)
{
    long kept = 0;
    while (kept < snapshots && is_free_for_snapshot(path, kept + 1))
        kept++;
    for (long age = kept; age > 0; age--) {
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

/* Gives another process's report a second name, so that it can lose the first. */
static bool set_aside(const char *path, long long pid)
{
    char *beside = files_numbered(path, pid);
    bool is_kept = link(path, beside) == 0;
    free(beside);
    return is_kept;
}

/* The room is taken first, so that a full disk leaves the file as it was. */
static bool overwrite(int file, struct content content)
{
    char *text = files_text_of(content);
    off_t size = (off_t)strlen(text);
    errno = size ? posix_fallocate(file, 0, size) : 0;
    bool is_written = !errno && lseek(file, 0, SEEK_SET) == 0 && ftruncate(file, size) == 0 &&
                      pipes_write(file, text);
    if (is_written)
        set_time(file);
    free(text);
    return is_written;
}

/* A file in a folder that is not ours, or one that is mounted by itself, cannot be replaced. */
static bool means_irreplaceable(int cause)
{
    return cause == EACCES || cause == EPERM || cause == EBUSY || cause == EROFS;
}

/* Keeps this many earlier versions. */
static enum claim replace(int file, const char *path, struct content content, long snapshots)
{
    struct stat old;
    char *draft = fstat(file, &old) == 0 ? write_draft(path, content, &old) : NULL;
    if (draft)
        rotate(path, snapshots);
    bool is_written = draft && rename(draft, path) == 0;
    discard(draft);
    if (!is_written && means_irreplaceable(errno))
        is_written = overwrite(file, content);
    return is_written ? CLAIM_WRITTEN : CLAIM_FAILED;
}

/* The file keeps its time, by which other processes tell that they may replace it. */
static enum claim replace_unnoticed(int file, const char *path, struct content content,
                                    const struct stat *old)
{
    char *draft = write_draft(path, content, old);
    const struct timespec times[] = {old->st_atim, old->st_mtim};
    bool is_written =
        draft && utimensat(AT_FDCWD, draft, times, 0) == 0 && rename(draft, path) == 0;
    discard(draft);
    /* Only its owner can give a file its time back, so that is tried first. */
    if (!is_written && means_irreplaceable(errno))
        is_written =
            futimens(file, times) == 0 && overwrite(file, content) && futimens(file, times) == 0;
    return is_written ? CLAIM_WRITTEN : CLAIM_FAILED;
}

static bool has_line(const char *text, const char *line, size_t length)
{
    for (; *text; text += strspn(text, "\r\n")) {
        size_t present = strcspn(text, "\r\n");
        if (present == length && memcmp(text, line, length) == 0)
            return true;
        text += present;
    }
    return false;
}

static enum claim add_lines(int file, const char *path, size_t size, struct content content)
{
    char *new_lines = files_text_of(content);
    const char *lines = new_lines;
    char *text = must(calloc(size + strlen(lines) + 3, 1)), *end = text + size;
    enum claim claim = CLAIM_FAILED;
    errno = EILSEQ;
    if (pread(file, text, size, 0) == (ssize_t)size && strlen(text) == size) {
        if (size && end[-1] != '\n')
            *end++ = '\n';
        for (; *lines; lines += strspn(lines, "\n")) {
            size_t length = strcspn(lines, "\n");
            if (!has_line(text, lines, length))
                end = stpcpy(mempcpy(end, lines, length), "\n");
            lines += length;
        }
        claim = replace(file, path, (struct content){write_text, text}, 0);
    }
    free(new_lines);
    free(text);
    return claim;
}

static enum claim claim_locked(int file, const char *path, const struct stat *status,
                               struct writing writing)
{
    if (writing.adds_lines)
        return add_lines(file, path, status->st_size, writing.content);
    char top[TOP_BYTES] = {0};
    const char *key = pread(file, top, sizeof top - 1, 0) > 0 ? strstr(top, PID_KEY) : NULL;
    long long author = key ? strtoll(key + strlen(PID_KEY), NULL, 10) : 0;
    bool is_of_this_run = writing.run_start && status->st_size &&
                          (long long)nanoseconds_of(status->st_mtim) >= writing.run_start;
    if (writing.is_placeholder)
        return is_of_this_run || !status->st_size
                   ? CLAIM_TAKEN
                   : replace_unnoticed(file, path, writing.content, status);
    if (author && strstr(top, SNAPSHOT_MARK) &&
        (author == writing.pid || (writing.ends_run && is_of_this_run)))
        return replace(file, path, writing.content, writing.snapshots);
    if (is_of_this_run && !(writing.ends_run && author && set_aside(path, author)))
        return CLAIM_TAKEN;
    return replace(file, path, writing.content, 0);
}

static enum claim claim_existing(const char *path, struct writing writing)
{
    for (;;) {
        struct stat status, named;
        int file = open(path, O_RDWR);
        if (file < 0)
            return CLAIM_FAILED;
        flock(file, LOCK_EX);
        bool is_current =
            fstat(file, &status) == 0 && stat(path, &named) == 0 && named.st_ino == status.st_ino;
        enum claim claim = is_current ? claim_locked(file, path, &status, writing) : CLAIM_FAILED;
        close(file);
        if (is_current) /* else it was replaced while we waited */
            return claim;
    }
}

/* Unlike a rename, a link fails if another process was faster. Not every file system has links. */
static enum claim claim_new(char *path, struct writing writing)
{
    paths_make_folders(path);
    char *draft = write_draft(path, writing.content, NULL);
    bool is_written =
        draft && (link(draft, path) == 0 || (errno != EEXIST && rename(draft, path) == 0));
    discard(draft);
    if (!is_written && errno == EEXIST)
        return claim_existing(path, writing);
    return is_written ? CLAIM_WRITTEN : CLAIM_FAILED;
}

static bool write_to_stream(int file, struct content content)
{
    char *text = files_text_of(content);
    bool is_written = pipes_write(file, text);
    free(text);
    return is_written;
}

static enum claim write_to_device(const char *path, struct content content)
{
    int file = pipes_open(path);
    if (file < 0)
        return CLAIM_FAILED;
    bool is_written = write_to_stream(file, content);
    return close(file) == 0 && is_written ? CLAIM_WRITTEN : CLAIM_FAILED;
}

enum claim files_claim(const char *path, struct writing writing)
{
    struct stat status;
    int descriptor = files_descriptor(path); /* its file may hold the program's own output */
    bool exists = stat(path, &status) == 0;
    if (writing.is_placeholder && (descriptor >= 0 || !exists || !S_ISREG(status.st_mode)))
        return CLAIM_TAKEN;
    if (descriptor >= 0)
        return write_to_stream(descriptor, writing.content) ? CLAIM_WRITTEN : CLAIM_FAILED;
    if (exists && !S_ISREG(status.st_mode))
        return write_to_device(path, writing.content);
    if (!exists && errno != ENOENT)
        return CLAIM_FAILED;
    char *end = follow_links(path);
    enum claim claim = exists ? claim_existing(end, writing) : claim_new(end, writing);
    free(end);
    return claim;
}
