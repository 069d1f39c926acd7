/* Interposes the exec family, posix_spawn, system, popen and the calls that set the user. */
#include "shim/process/exec.h"

#include "core/base/compiler.h"
#include "core/base/log.h"
#include "core/base/programs.h"
#include "core/base/tracking.h"
#include "core/base/writer.h"
#include "core/host/arch.h"
#include "core/interface/process.h"
#include "shim/delivery/reporter.h"
#include "shim/loader/lookup.h"
#include "shim/process/ending.h"
#include "shim/process/identity.h"
#include "shim/process/inheritance.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL_FUNCTIONS(X) \
    X(execve);            \
    X(execvpe);           \
    X(fexecve);           \
    X(posix_spawn);       \
    X(posix_spawnp);      \
    X(system);            \
    X(popen);             \
    X(setuid);            \
    X(seteuid);           \
    X(setreuid);          \
    X(setresuid)

static struct {
#define POINTER(name) __typeof__(name) *real_##name
    REAL_FUNCTIONS(POINTER);
} libc;

void exec_set_up(void)
{
#define LOOK_UP(name) libc.real_##name = lookup_real(RTLD_NEXT, #name)
    REAL_FUNCTIONS(LOOK_UP);
}

/* Another library's constructor may call these before ours has run. */
#define REAL(name) (libc.real_##name ? libc.real_##name : (exec_set_up(), libc.real_##name))

struct target {
    enum { BY_PATH, BY_SEARCH, BY_DESCRIPTOR, BY_FOLDER } way;
    const char *name;
    int descriptor, flags;
};

/* Says whether the exec can succeed, and tells the run if the library cannot follow into it. */
NOINLINE static bool inspect(struct target target)
{
    char name[PATH_MAX], path[PATH_MAX];
    struct writer out = writer_open(name, sizeof name, WRITER_NO_FILE);
    if ((target.way == BY_DESCRIPTOR || target.way == BY_FOLDER) && target.descriptor != AT_FDCWD &&
        *target.name != '/')
        writer_format(&out, "/proc/thread-self/fd/%d%s", target.descriptor,
                      *target.name ? "/" : "");
    writer_format(&out, "%s", target.name);
    bool is_there = program_find(name, target.way == BY_SEARCH, path);
    if (is_there && program_escapes_checks(path))
        reporter_leave_gap("program", "ran a program as another user, which is not checked");
    /* execvp gives a file of no known format to the shell. */
    return is_there && (target.way == BY_SEARCH || !program_lacks_format(path));
}

static int call_exec(struct target target, char *const *arguments, char *const *environment)
{
    if (target.way == BY_PATH)
        return REAL(execve)(target.name, arguments, environment);
    if (target.way == BY_SEARCH)
        return REAL(execvpe)(target.name, arguments, environment);
    if (target.way == BY_DESCRIPTOR)
        return REAL(fexecve)(target.descriptor, arguments, environment);
    return (int)syscall(SYS_execveat, target.descriptor, target.name, arguments, environment,
                        target.flags);
}

/*
 * An exec ends the program that calls it, so that program's report is due. But programs try one
 * path after another, and a try that is bound to fail must not end the checks.
 */
static int replace_program(struct target target, char *const *arguments, char *const *environment)
{
    bool reports = inspect(target) && tracking.used && process_is_ours();
    struct new_program new_program = {environment, true, reports,
                                      reports && process_finish((struct ending){0}, END_BY_EXEC)};
    size_t size = inheritance_room(new_program);
    char *room[size];
    int result = call_exec(target, arguments, inheritance_complete(new_program, room, size));
    int cause = errno;
    if (reports) {
        log_line("exec failed after the report was made; the rest of this process is not checked");
        reporter_leave_gap("exec", "went on unchecked after an exec that failed");
    }
    errno = cause;
    return result;
}

/* As at an exit, what earlier calls have left in the gaps of our frames must not hold a block. */
#define EXEC_HOOK(name, ...)               \
    ARCH_WIPING_FUNCTION(name, on_##name); \
    __attribute__((used)) static int on_##name(__VA_ARGS__)

EXEC_HOOK(execve, const char *path, char *const argv[], char *const envp[])
{
    return replace_program((struct target){BY_PATH, path}, argv, envp);
}

EXEC_HOOK(execv, const char *path, char *const argv[])
{
    return replace_program((struct target){BY_PATH, path}, argv, environ);
}

EXEC_HOOK(execvpe, const char *file, char *const argv[], char *const envp[])
{
    return replace_program((struct target){BY_SEARCH, file}, argv, envp);
}

EXEC_HOOK(execvp, const char *file, char *const argv[])
{
    return replace_program((struct target){BY_SEARCH, file}, argv, environ);
}

EXEC_HOOK(fexecve, int fd, char *const argv[], char *const envp[])
{
    return replace_program((struct target){BY_DESCRIPTOR, "", fd}, argv, envp);
}

EXEC_HOOK(execveat, int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
    return replace_program((struct target){BY_FOLDER, path, fd, flags}, argv, envp);
}

static int replace_by_list(struct target target, const char *first, va_list rest,
                           bool has_environment)
{
    va_list again;
    va_copy(again, rest);
    size_t count = 1;
    for (const char *next = first; next; next = va_arg(again, const char *))
        count++;
    va_end(again);
    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, char *);
    return replace_program(target, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_BY_LIST(function, way, has_environment)                                            \
    EXEC_HOOK(function, const char *name, const char *first, ...)                               \
    {                                                                                           \
        va_list rest;                                                                           \
        va_start(rest, first);                                                                  \
        int result = replace_by_list((struct target){way, name}, first, rest, has_environment); \
        va_end(rest);                                                                           \
        return result;                                                                          \
    }
EXEC_BY_LIST(execl, BY_PATH, false)
EXEC_BY_LIST(execle, BY_PATH, true)
EXEC_BY_LIST(execlp, BY_SEARCH, false)

#define SPAWN(function, way)                                                                     \
    EXPORT int function(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions, \
                        const posix_spawnattr_t *attributes, char *const argv[],                 \
                        char *const envp[])                                                      \
    {                                                                                            \
        struct new_program new_program = {envp};                                                 \
        inspect((struct target){way, name});                                                     \
        size_t size = inheritance_room(new_program);                                             \
        char *room[size];                                                                        \
        return REAL(function)(pid, name, actions, attributes, argv,                              \
                              inheritance_complete(new_program, room, size));                    \
    }
SPAWN(posix_spawn, BY_PATH)
SPAWN(posix_spawnp, BY_SEARCH)

/* These two reach posix_spawn within libc, where it cannot be interposed. */
EXPORT int system(const char *command)
{
    char *completed = inheritance_for_shell(command);
    int status = REAL(system)(completed ? completed : command);
    free(completed);
    return status;
}

EXPORT FILE *popen(const char *command, const char *modes)
{
    char *completed = inheritance_for_shell(command);
    FILE *stream = REAL(popen)(completed ? completed : command, modes);
    free(completed);
    return stream;
}

/* The gap is left beforehand, and only a process that can still reach the run can withdraw it. */
#define SET_USER(function, parameters, arguments, user)                                         \
    EXPORT int function parameters                                                              \
    {                                                                                           \
        bool changes = (user) != (uid_t)-1 && (user) != geteuid();                              \
        if (changes)                                                                            \
            reporter_leave_gap("user", "changed its user, so it was not checked from then on"); \
        int result = REAL(function) arguments;                                                  \
        if (changes)                                                                            \
            reporter_withdraw_gap("user");                                                      \
        return result;                                                                          \
    }
SET_USER(setuid, (uid_t uid), (uid), uid)
SET_USER(seteuid, (uid_t uid), (uid), uid)
SET_USER(setreuid, (uid_t ruid, uid_t euid), (ruid, euid), euid)
SET_USER(setresuid, (uid_t ruid, uid_t euid, uid_t suid), (ruid, euid, suid), euid)
