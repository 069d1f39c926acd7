/* Searches PATH, and reads the set-user-ID and set-group-ID bits. */
#include "core/base/programs.h"

#include "core/base/compiler.h"
#include "core/base/writer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_program(const char *folder, int length, const char *name, char path[PATH_MAX])
{
    struct stat status;
    struct writer out = writer_open(path, PATH_MAX, WRITER_NO_FILE);
    writer_format(&out, "%.*s%s%s", length, folder, length ? "/" : "", name);
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool program_find(const char *name, bool searches, char path[PATH_MAX])
{
    const char *folders = searches && !strchr(name, '/') ? getenv("PATH") : "";
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        int length = (int)strcspn(at, ":");
        if (is_program(at, length, name, path))
            return true;
        at += length;
        if (!*at)
            return false;
    }
}

/* The system's own, such as mount or nvidia-modprobe, use no GPU unless they run other programs. */
static bool is_system_helper(const char *path)
{
    static const char *const folders[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib"};
    static const char *const runners[] = {"sudo", "su", "doas", "pkexec", "sg", "newgrp"};
    for (size_t i = 0; i < LENGTH(runners); i++)
        if (strcmp(basename(path), runners[i]) == 0)
            return false;
    for (size_t i = 0; i < LENGTH(folders); i++)
        if (strncmp(path, folders[i], strlen(folders[i])) == 0)
            return true;
    return false;
}

bool program_escapes_checks(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
            (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid())) &&
           !is_system_helper(path);
}
