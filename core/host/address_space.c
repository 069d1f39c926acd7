/* Reads memory through the kernel, and the list of mappings from /proc. */
#include "core/host/address_space.h"

#include "core/base/compiler.h"
#include "core/base/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The system calls here are raw: libc's are cancellation points, and ASan checks their buffers. */

/*
 * Containers may forbid process_vm_readv, and emulators lack it. Writing the memory to a file is as
 * safe: the kernel stops at a page that it cannot read.
 */
static long read_through_file(void *into, uintptr_t address, size_t size)
{
    long file = syscall(SYS_memfd_create, "spacesan", MFD_CLOEXEC);
    long count = syscall(SYS_pwrite64, file, address, size, 0L);
    count = count > 0 ? syscall(SYS_pread64, file, into, count, 0L) : 0;
    syscall(SYS_close, file);
    return count;
}

size_t host_read(void *into, uintptr_t address, size_t size)
{
    struct iovec local = {into, size}, remote = {(void *)address, size};
    long count = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &local, 1L, &remote, 1L, 0L);
    if (count < 0 && (errno == EPERM || errno == ENOSYS))
        count = read_through_file(into, address, size);
    return count < 0 ? 0 : count;
}

bool host_can_read(void)
{
    char from = 0, into = 0;
    return host_read(&into, (uintptr_t)&from, 1) == 1;
}

bool host_protect(struct span pages, int access)
{
    return mprotect((void *)pages.start, span_size(pages), access) == 0;
}

static PER_PROCESS atomic_bool is_main_thread_gone;

void host_note_main_thread_gone(void)
{
    is_main_thread_gone = true;
}

bool host_main_thread_is_gone(void)
{
    return is_main_thread_gone;
}

/* "thread-self" is used only where it must be, since emulators know only "self". */
int host_open_own(const char *name)
{
    char path[64];
    struct writer out = writer_open(path, sizeof path, WRITER_NO_FILE);
    writer_format(&out, "/proc/%s/%s", is_main_thread_gone ? "thread-self" : "self", name);
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

struct span host_first_written(struct span span)
{
    enum { FILE_BACKED = 1, SWAPPED = 2, PRESENT = 4, FLAGS_SHIFT = 61, BATCH = 256 };
    long file = host_open_own("pagemap");
    size_t page_size = getpagesize();
    uint64_t entries[BATCH];
    bool begun = false;
    for (uintptr_t first = span.start / page_size, page = first; page * page_size < span.end;
         page++) {
        size_t i = (page - first) % BATCH;
        if (i == 0 && syscall(SYS_pread64, file, entries, sizeof entries, page * sizeof *entries) !=
                          sizeof entries)
            break;
        unsigned flags = entries[i] >> FLAGS_SHIFT;
        bool written = flags & (PRESENT | SWAPPED) && !(flags & FILE_BACKED);
        if (begun && !written)
            span.end = page * page_size;
        else if (!written)
            span.start = (page + 1) * page_size < span.end ? (page + 1) * page_size : span.end;
        begun |= written;
    }
    syscall(SYS_close, file);
    return span;
}

static struct mapping parse_mapping(const char *line)
{
    char *rest = NULL;
    struct mapping mapping = {.start = strtoul(line, &rest, 16)};
    mapping.end = strtoul(rest + 1, &rest, 16);
    const char *access = rest + 1, *name = rest + strcspn(rest, "/[");
    bool shared = mapping.shared = access[3] == 's';
    mapping.executable = access[2] == 'x';
    mapping.readable = access[0] == 'r';
    mapping.writable = access[1] == 'w';
    mapping.main_heap = !strcmp(name, "[heap]");
    mapping.heap = !shared && (!*name || mapping.main_heap || !strncmp(name, "[anon", 5));
    mapping.device_file =
        shared && !strncmp(name, "/dev/", 5) && strncmp(name, "/dev/shm/", 9) != 0;
    return mapping;
}

void host_visit_map_lines(char *line, size_t capacity, bool (*visit)(char *line, void *data),
                          void *data)
{
    long file = host_open_own("maps");
    if (file < 0)
        return;
    char piece[1024] = "";
    size_t length = 0;
    bool wanted = true;
    for (long count; wanted && (count = syscall(SYS_read, file, piece, sizeof piece)) > 0;) {
        for (long i = 0; wanted && i < count; i++) {
            if (piece[i] == '\n') {
                line[length] = '\0';
                length = 0;
                wanted = visit(line, data);
            } else if (length + 1 < capacity) {
                line[length++] = piece[i];
            }
        }
    }
    syscall(SYS_close, file);
}

struct mapping_visitor {
    bool (*visit)(const struct mapping *, void *);
    void *data;
};

static bool visit_mapping(char *line, void *data)
{
    const struct mapping_visitor *visitor = data;
    struct mapping mapping = parse_mapping(line);
    return visitor->visit(&mapping, visitor->data);
}

void host_visit_mappings(bool (*visit)(const struct mapping *, void *), void *data)
{
    char line[128] = ""; /* the start of a file's name is enough */
    host_visit_map_lines(line, sizeof line, visit_mapping, &(struct mapping_visitor){visit, data});
}

static bool find_mapping(const struct mapping *mapping, void *data)
{
    struct mapping *wanted = data;
    if (mapping->end <= wanted->start)
        return true;
    *wanted = mapping->start <= wanted->start ? *mapping : (struct mapping){.end = 1};
    return false;
}

struct mapping host_mapping_at(uintptr_t address)
{
    struct mapping found = {.start = address};
    host_visit_mappings(find_mapping, &found);
    return found;
}

bool host_is_ordinary_memory(uintptr_t address)
{
    struct mapping mapping = host_mapping_at(address);
    /* If /proc does not say, the answer is the one that leads to no finding. */
    return !mapping.end || (mapping.readable && !mapping.device_file);
}

static uintptr_t first_break = UINTPTR_MAX;

__attribute__((constructor)) static void note_first_break(void)
{
    first_break = (uintptr_t)sbrk(0);
}

bool host_is_in_main_heap(uintptr_t address)
{
    return address >= first_break && address < (uintptr_t)__curbrk;
}

uintptr_t host_main_heap_start(void)
{
    enum { FIELDS_AFTER_NAME = 45 };
    char text[1024] = "";
    long file = host_open_own("stat");
    syscall(SYS_read, file, text, sizeof text - 1);
    syscall(SYS_close, file);
    const char *field = strrchr(text, ')');
    for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    return field ? strtoul(field, NULL, 10) : 0;
}
