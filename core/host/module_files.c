/* The system calls here are raw, since libc's are cancellation points. */
#include "core/host/module_files.h"

#include "core/base/compiler.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/pattern.h"
#include "core/base/writer.h"
#include "core/host/address_space.h"
#include "core/host/module.h"
#include "core/host/peek.h"
#include "core/interface/record_format.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MOST_KEPT_BYTES = 512 << 20, MOST_COPIED_BYTES = 64 << 20 };

/* Installed software stays where it is, and is often huge. */
static const char *const installed[] = {"^/usr/lib",  "^/lib/",     "^/lib64/",   "^/usr/bin/",
                                        "/cuda*/lib", "^/opt/rocm", "-packages/", "/libspacesan."};

static size_t kept_bytes, copied_bytes;

static long open_to_read(const char *path)
{
    return syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

struct mapped_file {
    uintptr_t address;
    uintptr_t start; /* of the last mapping up to the address that shows the start of a file */
    char *path;
};

/* Returns whether the address lies beyond this line of /proc/self/maps. */
static bool read_mapping(char *line, void *data)
{
    struct mapped_file *found = data;
    char *rest = NULL;
    uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
    char *path = strchr(rest, '/');
    if (path && start <= found->address && !strtoul(rest + strlen(" rwxp "), NULL, 16))
        found->start = start;
    if (start <= found->address && found->address < end)
        found->path = path;
    return found->address >= end;
}

static struct mapped_file file_mapped_at(uintptr_t address)
{
    static char line[PATH_MAX + 128];
    struct mapped_file found = {.address = address};
    host_visit_map_lines(line, sizeof line, read_mapping, &found);
    return found;
}

uintptr_t module_files_start_of(uintptr_t address)
{
    ASSERT_LOCKED();
    return file_mapped_at(address).start;
}

/* Takes out what the kernel adds to a path in its list of mappings. */
static char *unescape(char *path)
{
    if (pattern_matches(" (deleted)$", path))
        path[strlen(path) - strlen(" (deleted)")] = '\0';
    for (char *at = path; (at = strstr(at, "\\012"));) {
        *at++ = '\n';
        memmove(at, at + 3, strlen(at + 3) + 1);
    }
    return path;
}

static uint64_t stamp_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? file_stamp(&status) : 0;
}

/* The loader names the program "", and a relative name means another file after a chdir. */
bool module_files_identify(struct module *module, const char *name)
{
    ASSERT_LOCKED();
    char *path = name[0] == '/' ? NULL : file_mapped_at(module->extent.start).path;
    module->is_program = !name[0];
    module->path = intern_name(path ? unescape(path) : name);
    module->stamp = stamp_of(module->is_program ? "/proc/thread-self/exe" : path ? path : name);
    return module->path;
}

/* The file may have been rebuilt between its loading and its first frame. */
static bool is_image_of(const struct module *module, struct span image)
{
    enum { PIECE = 64, LENGTH_OF_HEADERS = 1024 };
    char loaded[PIECE], stored[PIECE];
    for (size_t at = 0; at < LENGTH_OF_HEADERS; at += PIECE)
        if (!peek(loaded, module->extent.start + at, PIECE) ||
            !peek(stored, image.start + at, PIECE) || memcmp(loaded, stored, PIECE) != 0)
            return false;
    return true;
}

static bool is_limited(int resource, size_t below)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur < below;
}

/* Skips a large file that is over a day old, since the run is unlikely to rebuild it. */
static size_t size_to_keep(long file)
{
    enum { SMALL = 16 << 20, DAY = 24 * 60 * 60 };
    struct stat status;
    bool is_worth_it = file >= 0 && fstat((int)file, &status) == 0 &&
                       (status.st_size <= SMALL || time(NULL) - status.st_ctime < DAY);
    return is_worth_it ? status.st_size : 0;
}

void module_files_keep(struct module *module)
{
    ASSERT_LOCKED();
    for (size_t i = 0; i < LENGTH(installed); i++)
        if (pattern_matches(installed[i], module->path))
            return;
    long file = open_to_read(module->is_program ? "/proc/thread-self/exe" : module->path);
    size_t size = size_to_keep(file);
    /* Where address space is rationed, the program needs it more. */
    bool has_room = kept_bytes + size <= MOST_KEPT_BYTES && !is_limited(RLIMIT_AS, 64 * size);
    void *start =
        size && has_room ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, (int)file, 0) : MAP_FAILED;
    syscall(SYS_close, file);
    if (start == MAP_FAILED)
        return;
    struct span image = {(uintptr_t)start, (uintptr_t)start + size};
    if (is_image_of(module, image)) {
        module->image = image;
        kept_bytes += size;
    } else {
        munmap(start, size);
    }
}

/* A mapping would show what is written to the file later, so the image becomes a copy. */
void module_files_let_go(struct module *module)
{
    ASSERT_LOCKED();
    size_t size = span_size(module->image);
    if (!size || module->image_is_copy || copied_bytes + size > MOST_COPIED_BYTES)
        return;
    void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED)
        return;
    /* It moves to where the mapping was, or it would take the place that the module has left. */
    module->image_is_copy =
        peek(copy, module->image.start, size) && mprotect(copy, size, PROT_READ) == 0 &&
        mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, module->image.start) != MAP_FAILED;
    if (module->image_is_copy)
        copied_bytes += size;
    else
        munmap(copy, size);
}

/*
 * A path in /proc is as good as lost, since it means another file to the command's process. The
 * image is useless if the file has been truncated, which makes its last byte unreadable.
 */
struct span module_files_lost_image(const struct module *module)
{
    ASSERT_LOCKED();
    bool is_lost = span_size(module->image) && (pattern_matches("^/proc/", module->path) ||
                                                stamp_of(module->path) != module->stamp);
    return is_lost && peek_is_possible(module->image.end - 1) ? module->image : (struct span){0};
}

static bool write_whole(long file, struct span bytes)
{
    while (bytes.start < bytes.end) {
        long count = syscall(SYS_write, file, bytes.start, span_size(bytes));
        if (count <= 0)
            return false;
        bytes.start += count;
    }
    return true;
}

const char *module_files_copy(const struct module *module, const char *folder)
{
    ASSERT_LOCKED();
    static char path[PATH_MAX], draft[PATH_MAX];
    size_t size = span_size(module->image);
    struct writer out = writer_open(path, sizeof path, WRITER_NO_FILE);
    writer_format(&out, "%s/.binary.%s.%lx", folder, module->build_id, module->stamp);
    struct writer draft_out = writer_open(draft, sizeof draft, WRITER_NO_FILE);
    writer_format(&draft_out, "%s.%d~", path, getpid());
    if (!size || draft_out.failed || is_limited(RLIMIT_FSIZE, size))
        return NULL;
    if (stamp_of(path)) /* another process of the run has made it */
        return path;
    long file = syscall(SYS_openat, AT_FDCWD, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool is_written = file >= 0 && write_whole(file, module->image);
    if (syscall(SYS_close, file) == 0 && is_written && rename(draft, path) == 0)
        return path;
    unlink(draft);
    return NULL;
}
