/* Searches PATH, and reads the set-user-ID and set-group-ID bits. */
#include "core/base/programs.h"

#include "core/base/compiler.h"
#include "core/base/writer.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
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

/* System tools such as mount or nvidia-modprobe use no GPU, unless they run other programs. */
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

/* The system calls are raw, because libc's are points of cancellation. */
bool program_lacks_format(const char *path)
{
    char start[SELFMAG] = {0};
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_read = syscall(SYS_read, file, start, sizeof start) >= 0;
    syscall(SYS_close, file);
    return is_read && memcmp(start, ELFMAG, SELFMAG) != 0 && memcmp(start, "#!", 2) != 0;
}
