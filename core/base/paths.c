/* Expands the placeholders of output paths. */
#include "core/base/paths.h"

#include "core/base/launcher.h"
#include "core/base/writer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static char directory[PATH_MAX];

void paths_remember_directory(void)
{
    const char *inherited = getenv(RUN_DIRECTORY_VARIABLE);
    if (inherited && inherited[0] == '/' && strlen(inherited) < sizeof directory)
        memcpy(directory, inherited, strlen(inherited) + 1);
    else if (!getcwd(directory, sizeof directory))
        directory[0] = '\0';
}

const char *paths_directory(void)
{
    return directory;
}

int paths_descriptor(const char *path)
{
    for (const char *const *folder = (const char *const[]){"/dev/fd/", "/proc/self/fd/", NULL};
         *folder; folder++)
        if (strncmp(path, *folder, strlen(*folder)) == 0)
            return (int)strtol(path + strlen(*folder), NULL, 10);
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
        if (strcmp(path, streams[i]) == 0)
            return i;
    return -1;
}

void paths_make_folders(char *path)
{
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (slash > path)
            mkdir(path, 0777);
        *slash = '/';
    }
}

static void write_variable(struct writer *out, const char *name, int length)
{
    char terminated[128];
    struct writer copy = writer_open(terminated, sizeof terminated, WRITER_NO_FILE);
    writer_bytes(&copy, name, length);
    const char *value = getenv(terminated);
    writer_format(out, "%s", value ? value : "");
}

/* Writes the placeholder that the pattern begins with, and returns its length. */
static size_t write_placeholder(struct writer *out, const char *pattern)
{
    const char *closing = strncmp(pattern, "%q{", 3) == 0 ? strchr(pattern, '}') : NULL;
    struct utsname machine;
    if (closing) {
        write_variable(out, pattern + 3, (int)(closing - pattern - 3));
        return closing - pattern + 1;
    }
    if (pattern[1] == 'p') {
        writer_format(out, "%d", getpid());
    } else if (pattern[1] == 'h' && uname(&machine) == 0) {
        writer_format(out, "%s", machine.nodename);
    } else if (pattern[1] == 'r') {
        const char *rank = launcher_inherited_rank();
        writer_format(out, "%s", rank ? rank : "0");
        if (rank && !launcher_rank()) /* a rank's child must leave the rank's file alone */
            writer_format(out, ".%d", getpid());
    } else {
        writer_format(out, "%%");
        return pattern[1] == '%' ? 2 : 1;
    }
    return 2;
}

bool paths_expand(const char *pattern, char path[PATH_MAX])
{
    struct writer out = writer_open(path, PATH_MAX, WRITER_NO_FILE);
    while (*pattern) {
        if (*pattern == '%')
            pattern += write_placeholder(&out, pattern);
        else
            writer_bytes(&out, pattern++, 1);
    }
    size_t prefix = path[0] != '/' && directory[0] ? strlen(directory) + 1 : 0;
    if (out.failed || prefix + out.length >= PATH_MAX)
        return false;
    if (prefix) {
        memmove(path + prefix, path, out.length + 1);
        memcpy(path, directory, prefix - 1);
        path[prefix - 1] = '/';
    }
    return true;
}
