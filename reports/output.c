/* Writes whole reports at once, so that those of several processes do not interleave. */
#include "reports/output.h"

#include "reports/fail.h"
#include "reports/fields.h"
#include "reports/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool write_all(int file, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t written = write(file, text, left);
        if (written < 0 && errno == EAGAIN) { /* the program made its stderr non-blocking */
            usleep(1000);
            continue;
        }
        if (written < 0)
            return false;
        text += written;
        left -= written;
    }
    return true;
}

static void fall_back(const char *where, const char *text)
{
    fprintf(stderr, "spacesan: cannot write %s: %s; the report follows\n", where, strerror(errno));
    write_all(STDERR_FILENO, text);
}

void output_text(const json_t *report)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));
    text_render(report, out);
    fclose(out);
    if (!write_all(STDOUT_FILENO, text) && errno != EPIPE)
        fall_back("the text report", text);
    free(text);
}

enum claim { CLAIM_WRITTEN, CLAIM_TAKEN, CLAIM_FAILED };

static enum claim replace_contents(int file, const char *text, json_int_t run_start)
{
    struct stat status;
    flock(file, LOCK_EX);
    if (fstat(file, &status) != 0)
        return CLAIM_FAILED;
    if (!S_ISREG(status.st_mode))
        return write_all(file, text) ? CLAIM_WRITTEN : CLAIM_FAILED;
    if (run_start && status.st_size &&
        status.st_mtim.tv_sec * 1000000000LL + status.st_mtim.tv_nsec >= run_start)
        return CLAIM_TAKEN;
    if (ftruncate(file, 0) != 0 || !write_all(file, text))
        return CLAIM_FAILED;
    /* The file system's own clock is coarse, and may be another machine's. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    futimens(file, (struct timespec[]){now, now});
    return CLAIM_WRITTEN;
}

static enum claim write_file(const char *path, const char *text, json_int_t run_start)
{
    /* These may lead to a file that holds the program's own output. */
    if (strcmp(path, "/dev/stderr") == 0 || strcmp(path, "/dev/stdout") == 0) {
        int stream = strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO : STDOUT_FILENO;
        return write_all(stream, text) ? CLAIM_WRITTEN : CLAIM_FAILED;
    }
    int file = open(path, O_WRONLY | O_CREAT, 0666);
    if (file < 0)
        return CLAIM_FAILED;
    enum claim claim = replace_contents(file, text, run_start);
    return close(file) == 0 ? claim : CLAIM_FAILED;
}

/* out.json becomes out.4121.json. */
static char *path_with_number(const char *path, json_int_t number)
{
    const char *dot = strrchr(basename(path), '.');
    int stem = (int)(dot ? (size_t)(dot - path) : strlen(path));
    return format("%.*s.%lld%s", stem, path, number, path + stem);
}

void output_json(const json_t *report, const char *path, json_int_t run_start)
{
    char *json = must(json_dumps(report, JSON_INDENT(1))), *text = format("%s\n", json);
    json_int_t pid = number_of(json_object_get(report, "process"), "pid");
    char *target = format("%s", path);
    enum claim claim = write_file(target, text, run_start);
    while (claim == CLAIM_TAKEN) { /* more than once if another machine has the same pid */
        char *beside = path_with_number(target, pid);
        free(target);
        target = beside;
        claim = write_file(target, text, run_start);
    }
    if (claim == CLAIM_FAILED)
        fall_back(target, text);
    else if (strcmp(target, path) != 0)
        dprintf(STDOUT_FILENO,
                "==spacesan %lld== another process has written %s; this one wrote %s\n", pid, path,
                target);
    free(target);
    free(text);
    free(json);
}
